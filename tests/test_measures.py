from pathlib import Path

import numpy as np
import pytest

from consumers.detector.sentences import split
from consumers.detector.training import measures
from consumers.detector.training.corpus import Labelled, read_split
from consumers.detector.training.recipe import Recipe
from consumers.rewriter.training.recipe import Recipe as RewriterRecipe
from storage.errors import BadInput
from tests import tiny


def test_spans_are_merged_and_credited_with_their_overlap():
    counts = measures.overlap([(0, 6), (4, 10), (20, 30)], [(5, 25)])
    assert counts.tolist() == [0.5 + 0.5, 2, 0.5, 1]
    assert measures.precision_recall_f1(counts) == (0.5, 0.5, 0.5)
    assert measures.precision_recall_f1(measures.overlap([], [(0, 1)])) == (0, 0, 0)


def test_average_precision_takes_equal_scores_together():
    truths = np.array([True, False, True, False])
    assert measures.average_precision(np.array([0.9, 0.8, 0.7, 0.1]), truths) == pytest.approx((1 + 2 / 3) / 2)
    assert measures.average_precision(np.full(4, 0.5), truths) == 0.5


def test_calibration_error_weighs_each_tenth_by_its_sentences():
    error = measures.calibration_error(np.array([0.25, 0.25, 0.25, 1.0]), np.array([False, False, False, True]))
    assert error == pytest.approx(0.75 * 0.25)


def test_the_corpus_is_read_without_its_repeats(data):
    assert [len(read_split(data / "ptc", name)) for name in ("train", "dev", "test")] == [279, 57, 101]


def test_a_wrong_label_is_refused_by_its_line(tmp_path):
    (tiny.corpus(tmp_path) / "dev" / "article1.labels.tsv").write_text("1\tDoubt\t0\t4\n\n1\tRudeness\t0\t4\n")
    with pytest.raises(BadInput, match=r"article1.labels.tsv, line 3"):
        read_split(tmp_path, "dev")


def test_a_new_headline_is_not_taught_and_the_body_keeps_its_targets():
    text = "Vile talk\nThe vile men met."
    example = (
        Labelled(text, split(text, lines=True), {"Doubt": [(0, 4), (14, 22)]}, []).example().retitled("A longer one")
    )
    plain = example.document.plain
    assert [plain[start:end] for start, end in example.document.sentences] == ["A longer one", "The vile men met."]
    assert plain[example.cuts[-2] : example.cuts[-1]] == "vile men"
    assert np.isnan(example.verdicts).tolist() == [True, False]


def test_the_manual_explains_every_key_of_a_recipe():
    manual = (Path(__file__).parents[1] / "docs" / "training.md").read_text()
    assert [
        key
        for key, field in (Recipe.model_fields | RewriterRecipe.model_fields).items()
        if field.description not in manual
    ] == []
