"""How often a detector flags each outlet's own voice, on held-out news. Wire services should be near zero.

python -m benchmarks.false_alarms ARCHIVE [--model fast] [--outlet Reuters --outlet "Associated Press"]
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from consumers.detector import models
from consumers.detector.detector import Detector
from consumers.detector.sentences import Document
from monitor.files.training_news import read_news

WIRES = ["Reuters", "Associated Press"]


def own_voice(detector: Detector, documents: Sequence[Document]) -> tuple[int, int]:
    """The sentences that aren't quoted: how many are flagged, and how many there are."""
    own = [sentence for sentences in detector.score(documents) for sentence in sentences if not sentence.quoted]
    return sum(sentence.flagged for sentence in own), len(own)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--outlet", action="append")
    options = parser.parse_args()
    detector, news = models.load(options.model), list(read_news([options.archive], held_out=True))
    for outlet in options.outlet or WIRES:
        documents = [document for row, document in news if row.outlet == outlet]
        flagged, sentences = own_voice(detector, documents)
        print(f"{outlet}: {flagged / max(sentences, 1):.1%} of {sentences:,} sentences in {len(documents)} articles")


if __name__ == "__main__":
    main()
