"""Finds a model by what the user calls it, names it by its content, and loads it."""

import ctypes
import hashlib
import logging
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from consumers.detector import names, onnx_backend
from consumers.detector.card import FILE, Card
from consumers.detector.detector import Backend, Detector
from storage.errors import SpinmeterError

log = logging.getLogger(__name__)

WEIGHTS = Path(__file__).parent / "weights"
SHIPPED = ("fast", "accurate")


def load(source: str) -> Detector:
    """`source` is `fast`, `accurate`, a folder or a hub name."""
    found = folder(source)
    card = Card.read(found)
    digest = ThreadPoolExecutor(1).submit(_digest, found)  # on another core, while the model loads
    try:
        runner = backend(source, found, card)
    except SpinmeterError:
        raise
    except Exception as error:  # each library has its own for a damaged file
        raise SpinmeterError(f"can't load the model {source}: {str(error).partition(chr(10))[0]}") from error
    return Detector(f"{Path(lasting(source)).name}-{digest.result()}", card, runner, names.Names.read(found))


def note_idle_gpu(detector: Detector) -> None:
    if detector.backend.device == "cpu" and _has_gpu():
        log.warning(
            "a GPU is present, but %s runs on the CPU; `accurate`, with spinmeter[torch], can use it", detector.name
        )


def everyday_names() -> names.Names:
    """The shipped idea of what a name is."""
    found = names.Names.read(WEIGHTS / "fast")
    assert found
    return found


def best_here() -> str:
    if _has_gpu() and _has_torch():
        import torch

        if torch.cuda.is_available():
            return "accurate"
    return "fast"


def lasting(source: str) -> str:
    """The source as a process in another working folder can find it."""
    return str(Path(source).resolve()) if source not in SHIPPED and Path(source).is_dir() else source


def require_torch(work: str) -> None:
    if not _has_torch():
        raise SpinmeterError(f"{work} needs torch and transformers: install spinmeter with its [torch] extra")


def backend(source: str, folder: Path, card: Card) -> Backend:
    if (folder / onnx_backend.FILE).exists():
        return onnx_backend.OnnxBackend(folder)
    require_torch(f"the model {source}")
    from consumers.detector.torch_backend import TorchBackend

    return TorchBackend.load(folder, card)


def folder(source: str) -> Path:
    if source in SHIPPED:
        return WEIGHTS / source
    if Path(source).is_dir():
        return Path(source)
    unknown = f"no model {source}: name fast, accurate, a model's folder or its name on the Hugging Face hub"
    if source.count("/") != 1 or source.startswith((".", "/")):
        raise SpinmeterError(unknown)
    import huggingface_hub

    try:
        huggingface_hub.hf_hub_download(source, FILE)  # before gigabytes of some other kind of model
        return Path(
            huggingface_hub.snapshot_download(source, allow_patterns=["*.json", "*.safetensors", "*.onnx", names.FILE])
        )
    except (OSError, ValueError, huggingface_hub.errors.EntryNotFoundError) as error:
        raise SpinmeterError(f"{unknown} (the hub gave no {FILE} for it)") from error


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in (".onnx", ".safetensors") or path.name in (FILE, names.FILE, "tokenizer.json"):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:6]


def _has_torch() -> bool:
    return all(map(find_spec, ("torch", "transformers", "peft")))


def _has_gpu() -> bool:
    """Asks the driver, since importing torch takes seconds."""
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False
