"""The Propaganda Techniques Corpus (Da San Martino et al., 2019), and its rewrites (Bhagat et al., 2022)."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from consumers.detector.ranges import Range, covered, merge
from consumers.detector.sentences import Document, split
from consumers.detector.training.examples import Example
from storage.errors import BadInput
from storage.techniques import LABELS

# Training articles that repeat another article, most of them one in dev or test.
REPEATS = {
    *("738060046", "7383612089", "7384471099", "7385423989", "761546223", "762546428", "763440871"),
    *("7646642839", "7651970399", "7666320169", "770221823", "778664280", "780414700", "790667730"),
}


@dataclass(frozen=True, slots=True)
class Passage:
    """One sentence or a few, and what people made of it."""

    start: int
    text: str
    new_text: str
    spans: list[Range]  # in the passage

    @property
    def is_changed(self) -> bool:
        return self.new_text != self.text


@dataclass(frozen=True, slots=True)
class Labelled:
    text: str
    document: Document
    spans: dict[str, list[Range]]  # by technique, merged
    passages: list[Passage]

    @property
    def any_technique(self) -> list[Range]:
        return merge([span for spans in self.spans.values() for span in spans])

    @property
    def verdicts(self) -> list[bool]:
        """A sentence is positive when a span touches it."""
        spans = self.any_technique
        return [covered(spans, start, end) > 0 for start, end in self.document.sentences]

    def example(self) -> Example:
        cuts = np.unique([0, *(edge for spans in self.spans.values() for span in spans for edge in span)])
        targets = np.zeros((len(cuts), 1 + len(LABELS)), np.float16)
        for technique, spans in self.spans.items():
            for start, end in spans:
                inside = (start <= cuts) & (cuts < end)
                targets[inside, 0] = targets[inside, 1 + LABELS.index(technique)] = 1
        return Example(self.document, np.array(self.verdicts, np.float16), cuts, targets)

    def contrast(self) -> Example | None:
        """The article as people rewrote it. Only the rewritten sentences are taught, as having no spans."""
        pieces, changed, at, length = [], [], 0, 0
        # Line breaks went with the other blanks, and here they mark the sentences again.
        characters = ["\n"] * len(self.document.plain)
        for start, end in self.document.sentences:
            characters[start:end] = self.document.plain[start:end]
        text = "".join(characters)
        for passage in self.passages:
            start, end, new = passage.start, passage.start + len(passage.text), passage.new_text
            if start < at or not new or not passage.is_changed:
                continue
            pieces += [text[at:start], f"\n{new}\n"]
            changed.append((length + start - at, length := length + start - at + len(new) + 2))
            at = end
        if not changed:
            return None
        document = split("".join([*pieces, text[at:]]), lines=True)
        original = {text[start:end] for start, end in self.document.sentences}
        taught = [covered(changed, *s) > 0 and document.plain[slice(*s)] not in original for s in document.sentences]
        verdicts = np.where(taught, 0, np.nan).astype(np.float16)
        return replace(Labelled(document.plain, document, {}, []).example(), verdicts=verdicts)


def read_split(data: Path, name: str) -> list[Labelled]:
    paths = sorted((data / name).glob("article*.txt"))
    if not paths:
        raise BadInput(f"{data / name} has no article*.txt: name the corpus's folder, with train, dev and test in it")
    return [_read(path) for path in paths if name != "train" or path.stem.removeprefix("article") not in REPEATS]


def _read(path: Path) -> Labelled:
    try:
        text = path.read_bytes().decode()
        document = split(text, lines=True)
    except (BadInput, UnicodeDecodeError) as error:
        raise BadInput(f"{path}: {error}") from error
    spans = _read_labels(path.with_suffix(".labels.tsv"), len(document.plain))
    return Labelled(text, document, spans, _read_passages(path.with_name(f"{path.stem.removeprefix('article')}.json")))


def _read_labels(path: Path, length: int) -> dict[str, list[Range]]:
    spans: dict[str, list[Range]] = {}
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        match line.split():
            case []:
                pass
            case [_, technique, start, end] if technique in LABELS and (start + end).isdecimal():
                if int(start) < min(int(end), length):
                    spans.setdefault(technique, []).append((int(start), min(int(end), length)))
            case _:
                raise BadInput(f"{path}, line {number}: expected an id, a known technique, a start and an end")
    return {technique: merge(ranges) for technique, ranges in spans.items()}


def _read_passages(path: Path) -> list[Passage]:
    if not path.exists():
        return []
    passages = []
    try:
        for row in sorted(json.loads(path.read_bytes())["new sentences"], key=lambda row: row["start_ix"]):
            text, start = row["text"].strip(), row["start_ix"] + len(row["text"]) - len(row["text"].lstrip())
            spans = [(max(first - start, 0), min(last - start, len(text))) for first, last, _ in row["prop_spans"]]
            new = text if row["new_text"] is None else row["new_text"].strip()
            passages += [Passage(start, text, new, [(first, last) for first, last in spans if first < last])] * bool(
                text
            )
    except (ValueError, KeyError, TypeError) as error:
        raise BadInput(f"{path}: not a file of rewrites: {error!r}") from error
    return passages
