"""torch and transformers: bf16 on CUDA, or on the CPU. Windows of many articles are batched by length."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import torch

from consumers.batching import Batches
from consumers.detector.card import Card
from consumers.detector.network import Network
from consumers.detector.windows import Floats, Ints, pad
from consumers.devices import placed

BATCH_TOKENS = {"cuda": 32_768, "cpu": 2_048}


class TorchBackend:
    def __init__(self, network: Network) -> None:
        self._network = network
        self.tokenizer = network.tokenizer
        self.device = network.device.type
        self._batches = Batches(BATCH_TOKENS[self.device])
        self.batch = 256 if self.device == "cuda" else 1
        self._thread = ThreadPoolExecutor(1, "inference")

    @classmethod
    def load(cls, folder: Path, card: Card) -> "TorchBackend":
        return cls(placed(Network.load(folder, card)))

    def run(self, windows: Iterable[Ints]) -> Iterator[Floats]:
        """On a thread of its own, so that Python can decode one batch while the card has the next."""
        return chain.from_iterable(self._thread.map(self._run, [list(windows)]))

    @torch.inference_mode()
    def _run(self, windows: list[Ints]) -> list[Floats]:
        # Everything is queued before anything is read back, so the GPU doesn't wait for Python.
        done = self._batches.run(
            [len(one) for one in windows], lambda rows: self._forward([windows[at] for at in rows])
        )
        logits: dict[int, Floats] = {}
        for batch, output in done:
            logits.update(zip(batch, output.float().cpu().numpy(), strict=True))
        return [logits[index][: len(window)] for index, window in enumerate(windows)]

    def _forward(self, rows: Sequence[Ints]) -> torch.Tensor:
        ids, mask = (torch.from_numpy(array).to(self.device) for array in pad(rows))
        return self._network.logits(ids, mask)
