"""Removes the attention heads and feed-forward units that a trained detector misses least.

This is Optimal Brain Surgeon with a Kronecker-factored curvature. What a removed unit added to its layer's output is
made up, by least squares, from the units that stay. A removed unit's weights are zero, and the export leaves it out.
"""

from collections.abc import Sequence

import torch

from consumers.detector.card import FIRST_TECHNIQUE
from consumers.detector.network import Network
from storage.progress import Progress

UNITS = 32  # of a feed-forward layer go at once, which suits the 8-bit kernels
HEAD_TIME = 4.6  # a head takes as long as this many such groups, in a window of 240 tokens
ROUNDS = 3  # the statistics are taken anew for each
RIDGE = 1e-4


class _Part:
    """The heads or the feed-forward units of one layer, as the inputs of the product that sums them."""

    def __init__(self, summing: torch.nn.Linear, feeding: Sequence[torch.nn.Linear], head_size: int | None) -> None:
        self.summing, self._feeding, self._head_size = summing, feeding, head_size
        self._size, self.step_time = (head_size, HEAD_TIME) if head_size else (UNITS, 1.0)

    def time(self) -> float:
        return len(in_use(self.summing)) / self._size * self.step_time

    def whole_time(self) -> float:
        return self.summing.in_features / self._size * self.step_time

    def watch(self) -> torch.utils.hooks.RemovableHandle:
        """Sums the products of its inputs, with a last one for the bias, and those of its output's gradients."""
        self._units = in_use(self.summing)
        self._inputs = torch.zeros(len(self._units) + 1, len(self._units) + 1)
        self._gradients = torch.zeros(self.summing.out_features, self.summing.out_features)

        def note_gradient(gradient: torch.Tensor) -> None:
            self._gradients.addmm_(gradient[0].T, gradient[0])

        def note(_: torch.nn.Module, inputs: tuple[torch.Tensor], output: torch.Tensor) -> None:
            rows = torch.nn.functional.pad(inputs[0][0, :, self._units].detach(), (0, 1), value=1.0)
            self._inputs.addmm_(rows.T, rows)
            output.requires_grad_().register_hook(note_gradient)  # type: ignore[no-untyped-call]

        return self.summing.register_forward_hook(note)

    def begin(self) -> None:
        inputs = self._inputs.double()
        self._inverse = torch.linalg.inv(inputs + RIDGE * inputs.diag().mean() * torch.eye(len(inputs)))
        self._weights = torch.cat([self.summing.weight[:, self._units], self.summing.bias[:, None]], 1).double()
        self._choose()

    def remove(self) -> None:
        gone = self._next
        made_up = torch.linalg.solve(self._inverse[gone][:, gone], self._inverse[gone])
        kept = torch.ones(len(self._inverse), dtype=torch.bool).index_fill_(0, gone, False)
        self._weights = (self._weights - self._weights[:, gone] @ made_up)[:, kept]
        self._inverse = (self._inverse - self._inverse[:, gone] @ made_up)[kept][:, kept]
        for layer in self._feeding:  # so that further training can't bring them back
            layer.weight[self._units[gone]] = layer.bias[self._units[gone]] = 0
        self._units = self._units[kept[:-1]]
        self.summing.weight.zero_()[:, self._units] = self._weights[:, :-1].float()
        self.summing.bias.copy_(self._weights[:, -1])
        self._choose()

    def _choose(self) -> None:
        """The step that does the least harm for the time that it saves. A layer keeps one of each kind."""
        units = torch.arange(len(self._units))
        if len(units) <= self._size:
            self.harm = torch.inf
            return
        felt = self._gradients.double() @ self._weights
        if self._head_size:
            steps = list(units.view(-1, self._size))
        else:
            steps = [((self._weights * felt).sum(0) / self._inverse.diag())[:-1].argsort()[: self._size]]
        harms = [
            float(torch.linalg.solve(self._inverse[step][:, step], self._weights[:, step].T @ felt[:, step]).trace())
            for step in steps
        ]
        self._next, self.harm = steps[harms.index(min(harms))], min(harms) / self.step_time


def in_use(summing: torch.nn.Module) -> torch.Tensor:
    """The places of the inputs that weren't removed."""
    return summing.get_parameter("weight").any(0).nonzero()[:, 0]


def prune(network: Network, windows: Sequence[torch.Tensor], share: float, progress: Progress) -> None:
    """Until the heads and units take `share` of the time that the base's take. `windows` are typical text."""
    parts = []
    for layer in network.encoder.base_model.encoder.layer:
        own = layer.attention.self
        parts += [_Part(layer.attention.output.dense, (own.query, own.key, own.value), own.attention_head_size)]
        parts += [_Part(layer.output.dense, (layer.intermediate.dense,), None)]
    time, wanted = sum(part.time() for part in parts), share * sum(part.whole_time() for part in parts)
    network.requires_grad_(False).eval()
    for done in range(ROUNDS if time > wanted else 0):
        progress("Pruning", done, ROUNDS)
        _measure(network, parts, windows[done::ROUNDS])
        goal = time * (wanted / time) ** (1 / (ROUNDS - done))
        while time > goal and (least := min(parts, key=lambda part: part.harm)).harm < torch.inf:
            least.remove()
            time -= least.step_time
    network.requires_grad_(True)


def _measure(network: Network, parts: Sequence[_Part], windows: Sequence[torch.Tensor]) -> None:
    """Gradients of random sums of the logits, each weighed by its doubt: their products are the Fisher information."""
    hooks = [part.watch() for part in parts]
    for ids in windows:
        logits = network(ids[None], None)
        probabilities = logits.detach().sigmoid()
        noise = torch.randn_like(logits)
        noise[..., :FIRST_TECHNIQUE] *= 2  # flags and spans matter more than a technique's name
        logits.backward(noise * (probabilities * (1 - probabilities)).sqrt())
    for part, hook in zip(parts, hooks, strict=True):
        hook.remove()
        part.begin()
