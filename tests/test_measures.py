from pathlib import Path
from random import Random

import numpy as np
import pytest

from consumers.detector.sentences import split
from consumers.detector.training import measures
from consumers.detector.training.corpus import Labelled, read_split
from consumers.detector.training.recipe import Recipe
from consumers.detector.training.swaps import UNSEEN, Swapper, listed, people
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


def test_targets_follow_their_words_through_a_swap():
    text = "Trump speaks\nRussia's vile Democrats met Russians."
    example = Labelled(split(text, lines=True), {"Doubt": [(22, 36)]}, []).example()
    into = {kind: names[:1] for kind, names in UNSEEN.items()}
    swapped = example.edited(Swapper(listed()).edits(text, Random(0), into))
    plain = swapped.document.plain
    assert [plain[start:end] for start, end in swapped.document.sentences] == [
        "Starmer speaks",
        "Moldova's vile Whigs met Moldovans.",
    ]
    assert plain[swapped.cuts[1] : swapped.cuts[2]] == "vile Whigs"


def test_people_are_found_by_their_titles_but_unseen_names_stay_unseen():
    text = "Sen. Tammy Baldwin met Minister Keir Starmer and President Adolf Hitler. " * 2
    assert people([text]) == {"first names": [("Tammy",)], "surnames": [("Baldwin",)]}
    forms = {form for names in listed().values() for name in names for form in name}
    assert forms.isdisjoint(form for names in UNSEEN.values() for name in names for form in name)


def test_the_manual_explains_every_key_of_a_recipe():
    manual = (Path(__file__).parents[1] / "docs" / "training.md").read_text()
    assert [key for key, field in Recipe.model_fields.items() if field.description not in manual] == []
