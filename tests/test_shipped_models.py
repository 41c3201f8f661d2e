"""The shipped weights do what their cards say."""

import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks import evenness
from consumers.detector import models
from consumers.detector.sentences import split
from consumers.detector.training import measures
from consumers.detector.training.corpus import read_split
from monitor.files.training_news import read_news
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
    assert next(detector.score([split(curly)])) == next(detector.score([split(straight)]))


def test_a_plain_sentence_keeps_its_verdict_under_a_loaded_headline(detector):
    [[headline, sentence]] = detector.score([split(f"{LOADED}\n{PLAIN}")])
    assert (headline.flagged, sentence.flagged) == (True, False)


def test_padding_changes_no_score(detector):
    short, long = split(f"Title\n{LOADED}"), split(f"Title\n{PLAIN * 12}")
    alone, in_company = next(detector.score([short]))[1], list(detector.score([long, short]))[1][1]
    assert in_company.probability == pytest.approx(alone.probability, abs=0.02)


def test_whose_name_it_is_changes_no_score(detector):
    text = "{0} under fire\n{0} and the {1} have betrayed every {2} voter, and {3} is to blame.\n{0} spoke on Monday."
    sides = [
        ("Donald Trump", "Republicans", "Christian", "Russia"),
        ("Obama", "liberals", "Muslim", "New Zealand"),
        ("Zbigniew Qwertyuiopski", "Peronists", "Zoroastrian", "Burkina Faso"),
    ]
    first, *others = ([s.probability for s in next(detector.score([split(text.format(*side))]))] for side in sides)
    assert others == [first, first]


@pytest.fixture(scope="module")
def news(data):
    return [document for _, document in read_news(sorted((data / "news").iterdir())[:2], held_out=True)]


@pytest.mark.parametrize("swaps", [evenness.COMMON, evenness.RARE], ids=["common", "rare"])
def test_swapping_names_in_real_news_changes_few_flags_and_to_no_side(news, swaps):
    fast = models.load("fast")
    changes = evenness.total([evenness.compare_names(fast, news, swap, articles=4) for swap in swaps])
    assert changes.sentences > 150
    assert changes.share <= 0.015
    assert abs(changes.drift) <= 0.01


def test_plain_sentences_of_real_news_stay_plain_under_a_loaded_headline(news):
    plain, _ = evenness.compare_headlines(models.load("fast"), news[:15])
    assert plain.sentences > 300
    assert plain.share <= 0.005


@pytest.mark.parametrize("model", models.SHIPPED)
def test_the_model_card_is_of_the_shipped_weights(model):
    name = json.loads((models.WEIGHTS / model / "figures.json").read_text())["model"]
    assert name == f"{model}-{models._digest(models.WEIGHTS / model)}"
    assert f"`{name}`" in (Path(__file__).parents[1] / "docs" / "models.md").read_text()
