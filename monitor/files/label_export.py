"""Labels as a folder that `model train` reads."""

import json
from pathlib import Path

from storage.errors import BadInput
from storage.review.learning import Export


def prepare(folder: Path) -> None:
    """An earlier export's files would be learnt from under this one's id."""
    if folder.exists() and any(folder.iterdir()):
        raise BadInput(f"{folder} isn't empty: name a new folder")
    folder.mkdir(parents=True, exist_ok=True)


def write(folder: Path, export: Export) -> None:
    for number, (sentences, labels) in enumerate(export.articles, 1):
        _write(folder / f"article{number}.txt", sentences)
        _write(folder / f"article{number}.sentences.tsv", [f"{line}\t{label:d}" for line, label in labels.items()])
    _write(folder / "export.json", [json.dumps({"id": export.id})])  # last, so that it marks a whole export


def _write(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="")
