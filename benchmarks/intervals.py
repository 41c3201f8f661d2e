"""How often the 95% intervals hold the true rate, and the true difference, in a seeded simulation.

python -m benchmarks.intervals

An article has a log-normal number of sentences (median 36, as in the Propaganda Techniques Corpus), and a rate of its
own, from a beta distribution whose spread gives the correlation between its sentences.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storage.reports.intervals import Sums, difference_interval, interval

ARTICLES = (10, 30, 100, 300)
SAMPLES = 4_000


class Outlet(NamedTuple):
    rate: float
    correlation: float

    def article_rates(self, chance: np.random.Generator, shape: tuple[int, int]) -> NDArray[np.float64]:
        spread = 1 / self.correlation - 1
        return chance.beta(self.rate * spread, (1 - self.rate) * spread, shape)


class TwoKinds(NamedTuple):
    """Mostly calm articles, and a share of loaded ones."""

    calm: float
    loaded: float
    share: float

    @property
    def rate(self) -> float:
        return self.calm + self.share * (self.loaded - self.calm)

    def article_rates(self, chance: np.random.Generator, shape: tuple[int, int]) -> NDArray[np.float64]:
        return np.where(chance.random(shape) < self.share, self.loaded, self.calm)


OUTLETS = [Outlet(*pair) for pair in product((0.02, 0.05, 0.1, 0.3), (0.02, 0.07, 0.15))]
# A small sample that has missed the first one's loaded articles looks just like the second, so no interval suits both.
EXTREMES: list[Outlet | TwoKinds] = [TwoKinds(0.04, 0.35, 0.1), TwoKinds(0.04, 0.04, 0)]
# Of each pair, the second has this many times the articles.
PAIRS = [
    (Outlet(0.1, 0.07), Outlet(0.1, 0.07), 1),
    (Outlet(0.05, 0.07), Outlet(0.3, 0.07), 1),
    (Outlet(0.05, 0.15), Outlet(0.1, 0.02), 3),
    (Outlet(0.02, 0.07), Outlet(0.05, 0.07), 1),
]


def estimates(outlet: Outlet | TwoKinds, articles: int, seed: int) -> list[tuple[float, float, float]]:
    """Each sample's low, rate and high."""
    chance, shape = np.random.default_rng(seed), (SAMPLES, articles)
    s = np.ceil(chance.lognormal(3.58, 0.67, shape)).astype(int)
    f = chance.binomial(s, outlet.article_rates(chance, shape))
    samples = [Sums(articles, *row) for row in np.stack([s, f, s * s, s * f, f * f], 1).sum(2).tolist()]
    return [(low, sums.f / sums.s, high) for sums in samples for low, high in [interval(sums)]]


def coverage(outlet: Outlet | TwoKinds, articles: int) -> float:
    return sum(low <= outlet.rate <= high for low, _, high in estimates(outlet, articles, 0)) / SAMPLES


def difference_coverage(first: Outlet, second: Outlet, times: int, articles: int) -> float:
    intervals = map(difference_interval, estimates(first, articles, 1), estimates(second, times * articles, 2))
    return sum(low <= first.rate - second.rate <= high for low, high in intervals) / SAMPLES


if __name__ == "__main__":
    print("articles:", *ARTICLES)
    for outlet in OUTLETS + EXTREMES:
        print(outlet, *(f"{coverage(outlet, count):.1%}" for count in ARTICLES))
    for pair in PAIRS:
        print(*pair, *(f"{difference_coverage(*pair, count):.1%}" for count in ARTICLES))
