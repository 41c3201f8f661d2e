"""A sequence-to-sequence model that writes a span's replacement, or a whole passage as in INDEPROP."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
import peft
import torch
import transformers

from consumers.batching import Batches
from consumers.detector.windows import pad
from consumers.devices import best_device, loading_base, placed
from consumers.rewriter.folders import CARD, read_card
from consumers.rewriter.tasks import Gap

MOST_TOKENS = 256  # of a passage that is written whole
LEAD = 3  # tokens before the span that the decoder is given, so that it writes on from them
SIDE_WORDS = 10  # on each side of a span
BATCH_TOKENS = {"cuda": 8_192, "cpu": 1_024}

Result = TypeVar("Result")
Writes = Literal["spans", "passages"]


class Candidate(NamedTuple):
    text: str
    log_probability: float


class Generator:
    def __init__(self, model: Any, base: str) -> None:
        self.model = model
        self._batches = Batches(BATCH_TOKENS[best_device().type])
        with loading_base(base):
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(base)

    @classmethod
    def pretrained(cls, base: str, **config: Any) -> "Generator":
        with loading_base(base):
            model = transformers.AutoModelForSeq2SeqLM.from_pretrained(base, dtype=torch.float32, **config)
        return cls(model, base)

    @classmethod
    def load(cls, folder: Path) -> "Generator":
        is_adapter = (folder / peft.utils.CONFIG_NAME).exists()
        generator = cls.pretrained(read_card(folder)["base"] if is_adapter else str(folder))
        if is_adapter:
            generator.model = peft.PeftModel.from_pretrained(generator.model, folder).merge_and_unload()
        generator.model = placed(generator.model)
        return generator

    def save(self, folder: Path, base: str, writes: Writes) -> None:
        self.model.half().save_pretrained(folder)
        (folder / "README.md").unlink(missing_ok=True)  # peft's empty form
        if not isinstance(self.model, peft.PeftModel):
            self.tokenizer.save_pretrained(folder)
        (folder / CARD).write_text(json.dumps({"base": base, "writes": writes}, indent=1) + "\n")

    def tokens(self, text: str) -> list[int]:
        """In an article, "<mask>" is text."""
        return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))

    def source(self, gap: Gap) -> list[int]:
        """The sentence with a mask in the span's place, which BART has learnt to fill, and then the span."""
        marks = self.tokenizer
        left = self.tokens(" ".join(gap.left.split()[-SIDE_WORDS:]))
        right = self.tokens(" " * gap.right[:1].isspace() + " ".join(gap.right.split()[:SIDE_WORDS]))
        span, end = self.tokens(f" {gap.span}"), marks.eos_token_id
        return [marks.bos_token_id, *left, marks.mask_token_id, *right, end, *span, end]

    def lead(self, gap: Gap) -> list[int]:
        """What the decoder starts from."""
        before = [self.tokenizer.bos_token_id] * LEAD + self.tokens(" ".join(gap.left.split()[-LEAD - 1 :]))
        return [self.model.config.decoder_start_token_id, *before[-LEAD:]]

    def passage(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, truncation=True, max_length=MOST_TOKENS, split_special_tokens=True))

    @torch.inference_mode()
    def replacements(self, gaps: Sequence[Gap], count: int) -> list[list[Candidate]]:
        """For each gap, the likeliest first."""
        sources = [self.source(gap) for gap in gaps]

        def write(rows: list[int]) -> list[list[Candidate]]:
            written = self._generate(
                [sources[row] for row in rows],
                decoder_input_ids=torch.tensor([self.lead(gaps[row]) for row in rows], device=self.model.device),
                max_new_tokens=3 + max(len(self.tokens(f" {gaps[row].span}")) for row in rows),
                num_beams=count,
                num_return_sequences=count,
                length_penalty=0.0,
                output_scores=True,
            )
            texts = self.tokenizer.batch_decode(written.sequences[:, 1 + LEAD :], skip_special_tokens=True)
            found = list(map(Candidate, map(str.strip, texts), written.sequences_scores.tolist()))
            return [found[at : at + count] for at in range(0, len(found), count)]

        return self._in_batches(sources, write)

    @torch.inference_mode()
    def passages(self, texts: Sequence[str], beams: int = 1) -> list[str]:
        sources = [self.passage(text) for text in texts]

        def write(rows: list[int]) -> list[str]:
            longest = len(sources[rows[0]])
            written = self._generate([sources[row] for row in rows], max_new_tokens=longest + 8, num_beams=beams)
            return [text.strip() for text in self.tokenizer.batch_decode(written.sequences, skip_special_tokens=True)]

        return self._in_batches(sources, write)

    def _in_batches(self, sources: Sequence[list[int]], write: Callable[[list[int]], list[Result]]) -> list[Result]:
        done = self._batches.run([len(source) for source in sources], write)
        found = {row: result for rows, results in done for row, result in zip(rows, results, strict=True)}
        return [found[row] for row in range(len(sources))]

    def _generate(self, sources: Sequence[list[int]], **options: Any) -> Any:
        rows = [np.array(source) for source in sources]
        ids, mask = (torch.from_numpy(a).to(self.model.device) for a in pad(rows, self.tokenizer.pad_token_id))
        # BART's own settings are for summaries: they forbid repeats, and force a first and a last token.
        plain = {"no_repeat_ngram_size": 0, "forced_bos_token_id": None, "forced_eos_token_id": None, "min_length": 0}
        return self.model.generate(input_ids=ids, attention_mask=mask, return_dict_in_generate=True, **plain, **options)
