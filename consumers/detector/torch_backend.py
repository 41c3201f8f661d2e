"""torch and transformers: bf16 on CUDA, or on the CPU. Windows of many articles are batched by length."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import torch

from consumers.detector.card import Card
from consumers.detector.network import Network, best_device, has_bf16
from consumers.detector.windows import Floats, Ints, pad

BATCH_TOKENS = {"cuda": 32_768, "cpu": 2_048}


class TorchBackend:
    def __init__(self, network: Network) -> None:
        self._network = network
        self.tokenizer = network.tokenizer
        self.device = network.device.type
        self.batch = 256 if self.device == "cuda" else 4

    @classmethod
    def load(cls, folder: Path, card: Card) -> "TorchBackend":
        device = best_device()
        return cls(Network.load(folder, card).to(device, torch.bfloat16 if has_bf16(device) else torch.float32))

    @torch.inference_mode()
    def run(self, windows: Iterable[Ints]) -> Iterator[Floats]:
        windows = list(windows)
        batches = list(by_length([len(window) for window in windows], BATCH_TOKENS[self.device]))
        # Everything is queued before anything is read back, so the GPU doesn't wait for Python.
        outputs = [self._forward([windows[index] for index in batch]) for batch in batches]
        logits: dict[int, Floats] = {}
        for batch, output in zip(batches, outputs, strict=True):
            logits.update(zip(batch, output.float().cpu().numpy(), strict=True))
        return (logits[index][: len(window)] for index, window in enumerate(windows))

    def _forward(self, rows: Sequence[Ints]) -> torch.Tensor:
        ids, mask = (torch.from_numpy(array).to(self.device) for array in pad(rows))
        return self._network.logits(ids, mask)


def by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Indices in batches of like length, each of at most `tokens` tokens with its padding."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        size = max(1, tokens // lengths[order[start]])
        yield order[start : start + size]
        start += size
