"""The shipped weights do what their cards say."""

import json

import numpy as np
import pytest

from consumers.detector import models
from consumers.detector.sentences import split
from consumers.detector.training import measures
from consumers.detector.training.corpus import read_split
from tests.test_score_command import LOADED, PLAIN, records


@pytest.fixture(scope="module", params=models.SHIPPED)
def detector(request):
    return models.load(request.param)


def published(detector):
    return json.loads((models.WEIGHTS / detector.name.partition("-")[0] / "figures.json").read_text())


def test_the_published_figures_are_this_models(detector):
    assert published(detector)["model"] == detector.name


def test_score_gives_the_published_f1_on_the_test_split(data):
    gold = read_split(data / "ptc", "test")
    found = records("--lines", "--balanced", *sorted((data / "ptc" / "test").glob("article*.txt")))
    counts = {"sentence_f1": 0, "span_f1": 0}
    for article, record in zip(gold, found, strict=True):
        flags = np.array([sentence["flagged"] for sentence in record["sentences"]])
        spans = [(span["start"], span["end"]) for sentence in record["sentences"] for span in sentence["spans"]]
        counts["sentence_f1"] += measures.agreement(flags, np.array(article.verdicts))
        counts["span_f1"] += measures.overlap(spans, article.any_technique)
    figures = published(models.load("fast"))["figures"]
    for name, counted in counts.items():
        assert measures.precision_recall_f1(counted)[2] == pytest.approx(figures[name]["value"], abs=0.005)


def test_curly_and_straight_quotation_marks_score_alike(detector):
    curly = f"Mayor’s ‘plan’ fails\n“{LOADED}” he said. It isn’t “final”."
    straight = curly.translate(str.maketrans("“”‘’", "\"\"''"))
    assert detector.score([split(curly)]) == detector.score([split(straight)])


def test_a_plain_sentence_keeps_its_verdict_under_a_loaded_headline(detector):
    [[headline, sentence]] = detector.score([split(f"{LOADED}\n{PLAIN}")])
    assert (headline.flagged, sentence.flagged) == (True, False)


def test_padding_changes_no_score(detector):
    short, long = split(f"Title\n{LOADED}"), split(f"Title\n{PLAIN * 12}")
    alone, in_company = detector.score([short])[0][1], detector.score([long, short])[1][1]
    assert in_company.probability == pytest.approx(alone.probability, abs=0.02)
