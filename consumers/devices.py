"""What every model that runs on torch needs: a device, a precision, and its pretrained base."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
import transformers
from huggingface_hub.constants import HF_HUB_CACHE

from storage.errors import SpinmeterError

Module = TypeVar("Module", bound=torch.nn.Module)

# transformers warns that the classifier is new, which is the point, and draws its own progress bars.
transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
# cuDNN's attention plans anew for every shape, and nearly every batch here has its own length.
torch.backends.cuda.enable_cudnn_sdp(False)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bf16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def placed(network: Module) -> Module:
    """Where it runs fastest."""
    device = best_device()
    return network.to(device, torch.bfloat16 if has_bf16(device) else torch.float32).eval()


@contextmanager
def loading_base(source: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise SpinmeterError(
            f"can't load {source}. Offline, run `hf download {source}` on another machine, and copy its "
            f"models--* folder from that machine's cache into {HF_HUB_CACHE}. The cause: {cause}"
        ) from error
