"""The estimate, with no database."""

import random
from statistics import fmean

import numpy as np
import pytest
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

from benchmarks import correction as simulated
from consumers.detector.training.corpus import read_split
from storage.review import ppi
from storage.review.correction import Observation, correct
from storage.review.evidence import reached
from storage.review.lottery import choose
from storage.review.ppi import Point, Scores, Stratum


def numbers(labelled, unlabelled, noise):
    chance = np.random.default_rng(0)
    labels = chance.random(labelled + unlabelled) < 0.3
    scores = np.clip(0.3 + 0.4 * labels + chance.normal(0, noise, len(labels)), 0, 1)
    rest = scores[labelled:]
    return labels[:labelled] * 1.0, scores[:labelled], rest, Scores(len(rest), rest.sum(), rest @ rest)


@pytest.mark.parametrize("noise", [0.15, 0.4, 3])
def test_it_agrees_with_the_authors_package(noise):
    labels, scores, rest, summed = numbers(1_000, 200_000, noise)
    stratum = Stratum(1, 201_000, 1_000)
    ours = ppi.estimate([Point(stratum, 1, *pair) for pair in zip(labels, scores, strict=True)], summed)
    assert ours.rate == pytest.approx(ppi_mean_pointestimate(labels, scores, rest).item(), abs=1e-12)
    low, high = (bound.item() for bound in ppi_mean_ci(labels, scores, rest, alpha=0.05))
    assert ours.high - ours.low == pytest.approx(high - low, rel=0.01)
    assert (ours.low, ours.high) == pytest.approx((low, high), abs=0.001)  # Wilson's leans towards a half


def test_weights_count_as_in_the_authors_package():
    labels, scores, rest, summed = numbers(300, 5_000, 0.4)
    weights = 1 + 4 * labels
    points = [Point(Stratum(1, 5_300, 300), *row) for row in zip(weights, labels, scores, strict=True)]
    theirs = ppi_mean_pointestimate(labels, scores, rest, lam=ppi.tuning(points, summed), w=weights)
    assert ppi.estimate(points, summed).rate == pytest.approx(theirs.item(), abs=1e-12)


def test_the_interval_holds_the_corpus_rate_and_is_narrower_than_the_labels_alone(data):
    """With invented scores, which are quick. The benchmark uses a real model's."""
    chance = random.Random(0)
    articles = {
        f"{split}{number}": [
            simulated.Judged("ABC"[number % 3], label, 0.75 * chance.random() + 0.25 * label) for label in one.verdicts
        ]
        for split in ("dev", "test")
        for number, one in enumerate(read_split(data / "ptc", split))
    }
    cases = simulated.cases(articles)
    results = {name: simulated.measure(*cases[name], 1_000) for name in ("one outlet", "one outlet, skewed model")}
    assert all(0.93 <= result.coverage <= 0.97 for result in results.values()), results
    alone = simulated.measure(simulated.without_model(cases["one outlet"][0]), 300, 100)
    assert results["one outlet"].width < 0.95 * alone.width


def observed(stratum, strata, labels):
    return [Observation((stratum, at), stratum, frozenset(strata), one, 0.5, False) for at, one in enumerate(labels)]


def cell(sentences):
    return Scores(sentences, sentences / 2, sentences / 4)


def test_no_positive_label_still_leaves_room_above_zero():
    stratum = Stratum(1, 10**6, 100)
    found = correct({frozenset([stratum]): cell(10**6)}, observed(stratum, [stratum], [0] * 100))
    assert (found.corrected_rate, found.corrected_low, found.recall, found.precision) == (0, 0, None, None)
    assert found.corrected_high == pytest.approx(0.038, abs=0.001)


def test_one_positive_that_the_model_explains_does_not_close_the_interval():
    points = [Point(Stratum(1, 10**6, 100), 1, at == 0, at == 0) for at in range(100)]
    assert ppi.estimate(points, Scores(10**6, 10**4, 10**4)).high > 0.045


def test_many_labels_on_one_half_do_not_speak_for_the_other():
    half, whole = Stratum(1, 5_000, 300), Stratum(2, 10_000, 4)
    cells = {frozenset([half, whole]): cell(5_000), frozenset([whole]): cell(5_000)}
    found = correct(cells, observed(half, [half, whole], [0] * 300) + observed(whole, [whole], [0, 0]))
    assert (found.corrected_rate, found.labels, found.labels_needed) == (None, 302, 23)
    assert "uneven" in found.corrected_note


def test_beginning_a_new_sample_takes_no_figure_away():
    most, whole = Stratum(1, 9_500, 300), Stratum(2, 10_000, 1)
    cells = {frozenset([most, whole]): cell(9_500), frozenset([whole]): cell(500)}
    found = correct(cells, observed(most, [most, whole], [0, 0, 1] * 100) + observed(whole, [whole], [1]))
    assert found.corrected_rate == pytest.approx(1 / 3)
    assert "5.0% of its sentences" in found.corrected_note


def test_overlapping_samples_keep_the_interval_true():
    """The first is drawn from a loaded fifth alone, and both are large, so that many sentences are drawn twice."""
    chance = random.Random(0)
    labels = [chance.random() < (0.7 if at < 100 else 0.1) for at in range(500)]
    part, whole = Stratum(1, 100, 60), Stratum(2, 500, 120)
    both, one = frozenset([part, whole]), frozenset([whole])
    found = [
        correct(
            {both: cell(100), one: cell(400)},
            [
                Observation(at, stratum, both if at < 100 else one, labels[at], 0.5, False)
                for stratum in (part, whole)
                for at in chance.sample(range(stratum.sentences), stratum.drawn)
            ],
        )
        for _ in range(1_000)
    ]
    assert 0.93 < fmean(each.corrected_low <= fmean(labels) <= each.corrected_high for each in found) < 0.98
    assert fmean(each.corrected_rate for each in found) == pytest.approx(fmean(labels), abs=0.004)


def test_the_lottery_gives_each_sentence_the_chance_that_it_records():
    frame = {"large": [("a", 3), ("b", 17)], "middle": [("c", 8)], "small": [("d", 2)]}
    drawn = [choice for seed in range(2_000) for choice in choose(frame, 10, random.Random(seed))]
    assert {(choice.outlet, choice.chance) for choice in drawn} == {("large", 0.2), ("middle", 0.5), ("small", 1)}
    assert len(set(drawn)) == 30
    assert all(drawn.count(choice) / 2_000 == pytest.approx(choice.chance, abs=0.04) for choice in set(drawn))


@pytest.mark.parametrize(("answered", "end"), [("", 0), ("xxx...", 3), ("xx.xx....x", 5), ("....x.x", 0), ("x.x", 3)])
def test_a_sample_counts_as_far_as_it_was_worked_through(answered, end):
    assert reached([mark == "x" for mark in answered]) == end
