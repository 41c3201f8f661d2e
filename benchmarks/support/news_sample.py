"""A seeded sample of an archive with its scores, which are kept in the user's cache folder for each model."""

import json
import random
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from consumers.detector import models
from consumers.scoring import score
from monitor.files.archives import ArchiveRow, read_archive
from storage.hashing import digest
from storage.records import Article, Scored

WIRES = ("Reuters", "Associated Press")
FROM_WIRES, FROM_OTHERS = 500, 2_000


class Sampled(NamedTuple):
    outlet: str
    weight: float  # how many of the archive's articles it stands for
    sentences: int  # in its own voice
    flagged: int


def scored_sample(archive: Path, model: str) -> tuple[str, list[Sampled]]:
    """The model's name, and the articles in random order. Those that can't be scored are left out."""
    rows = [row for file in sorted(archive.iterdir()) for row in read_archive(file) if isinstance(row, ArchiveRow)]
    chance, chosen = random.Random(1), []
    for is_wire, size in ((True, FROM_WIRES), (False, FROM_OTHERS)):
        part = [row for row in rows if (row.outlet in WIRES) == is_wire]
        chosen += [(row, len(part) / size) for row in chance.sample(part, size)]
    chance.shuffle(chosen)
    name, counts = _own_voice(model, [row for row, _ in chosen])
    return name, [Sampled(row.outlet, weight, *own) for (row, weight), own in zip(chosen, counts, strict=True) if own]


def _own_voice(model: str, rows: list[ArchiveRow]) -> tuple[str, list[list[int]]]:
    detector = models.load(model)
    cache = user_cache_path("spinmeter", ensure_exists=True) / f"own-voice-{detector.name}.json"
    known: dict[str, list[int]] = json.loads(cache.read_text()) if cache.exists() else {}
    keys = [digest(row.title, row.text) for row in rows]
    try:
        for key, row in zip(keys, rows, strict=True):
            if key not in known:
                (result,) = score(detector, [Article(key, row.url, row.outlet, row.title, row.text, datetime.now(UTC))])
                own = [s.flagged for s in result.sentences if not s.quoted] if isinstance(result, Scored) else []
                known[key] = [len(own), sum(own)] if isinstance(result, Scored) else []
    finally:
        cache.write_text(json.dumps(known))
    return detector.name, [known[key] for key in keys]
