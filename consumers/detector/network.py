"""A transformers encoder with one of the heads, and its files."""

from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from consumers.detector.card import Card
from consumers.detector.heads import HEADS
from consumers.devices import loading_base

HEAD_FILE = "head.safetensors"


class Network(torch.nn.Module):
    def __init__(self, source: str, card: Card, **config: Any) -> None:
        """`source` is a hub name or a folder. A classifier that it lacks starts at random."""
        super().__init__()
        self.card = card
        self.head = HEADS[card.head](len(card.labels))
        with loading_base(source):
            self.encoder: Any = transformers.AutoModelForTokenClassification.from_pretrained(
                source, num_labels=self.head.outputs, dtype=torch.float32, **config
            )
            self.tokenizer: Tokenizer = transformers.AutoTokenizer.from_pretrained(source).backend_tokenizer
        self._sep = self.tokenizer.encode("").ids[-1]

    @classmethod
    def load(cls, folder: Path, card: Card, *, trainable: bool = False, **config: Any) -> "Network":
        is_adapter = (folder / peft.utils.CONFIG_NAME).exists()
        network = cls(card.base if is_adapter else str(folder), card, **config)
        if is_adapter:
            network.encoder = peft.PeftModel.from_pretrained(network.encoder, folder, is_trainable=trainable)
            if not trainable:
                network.encoder = network.encoder.merge_and_unload()
        if network.head.state_dict():
            network.head.load_state_dict(load_file(folder / HEAD_FILE))
        return network.eval()

    def save(self, folder: Path) -> None:
        """In half precision, which halves the files; the network is left in it."""
        self.half().encoder.save_pretrained(folder)
        (folder / "README.md").unlink(missing_ok=True)  # peft's empty form
        if not isinstance(self.encoder, peft.PeftModel):
            tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=self.tokenizer)  # type: ignore[no-untyped-call]
            tokenizer.save_pretrained(folder)
        if self.head.state_dict():
            save_file(self.head.state_dict(), folder / HEAD_FILE)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def forward(self, ids: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
        """The encoder's outputs for each token, which the head turns into logits or a loss."""
        inputs = {"input_ids": ids, "attention_mask": mask}
        if self.card.input != "windows" and self.encoder.config.type_vocab_size > 1:
            is_sep = (ids == self._sep).long()
            inputs["token_type_ids"] = (is_sep.cumsum(1) - is_sep).clamp(max=1)
        outputs: torch.Tensor = self.encoder(**inputs).logits
        return outputs.float()

    def logits(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.head.logits(self(ids, mask), mask)
