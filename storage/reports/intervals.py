"""A 95% interval for a rate of sentences, with articles as the clusters.

Sentences of one article resemble each other, so they carry less evidence than their number suggests. This is
Wilson's interval on the effective number of sentences, as Korn and Graubard (1998) define it.
"""

from math import hypot, sqrt
from typing import NamedTuple

Z = 1.959964
# Flags gather in few articles, so a sample with few flags has often missed those, and shows too little spread.
ASSUMED_CORRELATION = 0.2  # a high figure for news
ASSUMPTION_WEIGHT = 10  # it counts as much as this many flagged sentences


class Sums(NamedTuple):
    """Over scored articles, of each one's sentences `s` and flagged sentences `f`."""

    articles: int = 0
    s: int = 0
    f: int = 0
    ss: int = 0
    sf: int = 0
    ff: int = 0


def interval(sums: Sums) -> tuple[float, float]:
    articles, s, f, ss, sf, ff = sums
    if articles < 2:
        return 0.0, 1.0
    rate = f / s
    evidence = min(f, s - f)
    variance = (ff - 2 * rate * sf + rate**2 * ss) / s**2 * articles / (articles - 1)
    measured = max(1.0, variance / (rate * (1 - rate) / s)) if evidence else 1.0
    assumed = 1 + (ss / s - 1) * ASSUMED_CORRELATION
    design_effect = measured + max(0, assumed - measured) * ASSUMPTION_WEIGHT / (ASSUMPTION_WEIGHT + evidence)
    size = s / design_effect * (Z / _student(articles - 1)) ** 2
    centre = rate + Z**2 / (2 * size)
    reach = Z * sqrt(rate * (1 - rate) / size + Z**2 / (4 * size**2))
    low, high = ((centre + side * reach) / (1 + Z**2 / size) for side in (-1, 1))
    return min(rate, max(0.0, low)), max(rate, min(1.0, high))


def difference_interval(first: tuple[float, float, float], second: tuple[float, float, float]) -> tuple[float, float]:
    """Of the first rate less the second, from each one's low, rate and high: Newcombe's (1998) square-and-add."""
    (low_a, a, high_a), (low_b, b, high_b) = first, second
    return a - b - hypot(a - low_a, high_b - b), a - b + hypot(high_a - a, b - low_b)


def _student(freedom: int) -> float:
    """The 97.5% point of Student's t: from the table, then by its series (Abramowitz and Stegun, 26.7.5)."""
    if freedom <= 4:
        return (12.706, 4.303, 3.182, 2.776)[freedom - 1]
    terms = ((Z**3 + Z) / 4, (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96, (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384)
    return Z + sum(term / freedom**power for power, term in enumerate(terms, 1))
