"""The intervals hold the truth as often as they say, and stay sensible where there is little to go on."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.intervals import ARTICLES, OUTLETS, PAIRS, coverage, difference_coverage
from storage.reports.intervals import Sums, interval


def of(articles):
    products = ((s, f, s * s, s * f, f * f) for s, f in articles)
    return interval(Sums(len(articles), *map(sum, zip(*products, strict=True))))


def is_honest(share, articles):
    return 0.93 <= share <= 0.97 if articles >= 30 else share >= 0.9


@pytest.mark.parametrize("articles", ARTICLES)
def test_the_interval_holds_the_true_rate(articles):
    shares = {outlet: coverage(outlet, articles) for outlet in OUTLETS}
    assert all(is_honest(share, articles) for share in shares.values()), shares


@pytest.mark.parametrize("articles", ARTICLES)
def test_the_interval_holds_the_true_difference(articles):
    shares = {pair: difference_coverage(*pair, articles) for pair in PAIRS}
    assert all(is_honest(share, articles) for share in shares.values()), shares


def test_one_article_says_nothing_about_its_outlet():
    assert of([(100, 10)]) == (0, 1)


def test_no_flags_is_not_certainty():
    (low, few), (_, many) = of([(35, 0)] * 10), of([(35, 0)] * 100)
    assert low == 0 < many < 0.01 < few < 0.15
    assert of([(35, 35)] * 10) == pytest.approx((1 - few, 1))


def test_flags_in_one_article_say_less_than_flags_in_many():
    gathered, spread = of([(40, 20)] + [(40, 0)] * 19), of([(40, 1)] * 20)
    assert gathered[0] < spread[0] < spread[1] < gathered[1]


@given(st.lists(st.integers(1, 10_000).flatmap(lambda s: st.tuples(st.just(s), st.integers(0, s))), min_size=1))
def test_any_interval_has_a_width_and_holds_its_rate(articles):
    low, high = of(articles)
    assert 0 <= low <= sum(f for _, f in articles) / sum(s for s, _ in articles) <= high <= 1
    assert low < high
