"""A model's measured error, from the `figures.json` in its folder."""

import json
from pathlib import Path

from pydantic import BaseModel

from consumers.detector import models
from storage.scores import Model

FILE = "figures.json"
MEASURES = {
    "default_precision": "Flagged sentences that people marked too (precision)",
    "default_recall": "Sentences marked by people that it flags (recall)",
    "default_f1": "The two combined (F1)",
    "span_f1": "Marking the same words as people (F1)",
    "technique_f1": "Marking the same words and naming the same technique (F1)",
}


class Figure(BaseModel):
    value: float
    low: float
    high: float


class TechniqueFigures(BaseModel):
    technique: str
    spans: int
    precision: float
    recall: float
    f1: float


class Measured(BaseModel):
    """As `spinmeter model evaluate --format json` prints it."""

    model: str
    split: str
    articles: int
    sentences: int
    figures: dict[str, Figure]
    techniques: list[TechniqueFigures]

    def measures(self) -> list[dict[str, object]]:
        return [
            {"measure": words, **self.figures[name].model_dump()}
            for name, words in MEASURES.items()
            if name in self.figures
        ]


def measured(model: Model) -> Measured | None:
    """None too where the file is damaged or was made for other weights."""
    try:
        found = Measured.model_validate(json.loads((_folder(model.source) / FILE).read_bytes()))
    except (OSError, ValueError):
        return None
    return found if found.model == model.name else None


def _folder(source: str) -> Path:
    if source in models.SHIPPED:
        return models.WEIGHTS / source
    if Path(source).is_absolute():
        return Path(source)
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(source, FILE, local_files_only=True)).parent
