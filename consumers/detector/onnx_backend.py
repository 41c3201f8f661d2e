"""8-bit ONNX on the CPU: a window at a time on each core."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnxruntime
from tokenizers import Tokenizer

from consumers.cores import cores
from consumers.detector.windows import Floats, Ints

FILE = "model.onnx"


class OnnxBackend:
    device = "cpu"

    def __init__(self, folder: Path) -> None:
        self.batch = 4 * cores()
        self._threads = ThreadPoolExecutor(cores(), "inference")
        session = self._threads.submit(_session, folder / FILE)  # while the tokenizer loads
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._session = session.result()

    def run(self, windows: Iterable[Ints]) -> Iterator[Floats]:
        # Activations are quantised for each call, so a window that shared a call would score by its company.
        return self._threads.map(self._run_one, windows)

    def _run_one(self, ids: Ints) -> Floats:
        logits: Floats = self._session.run(None, {"input_ids": ids[None]})[0][0]
        return logits


def _session(file: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
