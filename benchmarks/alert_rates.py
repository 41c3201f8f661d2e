"""How often the default alert rule fires, by kind of outlet.

python -m benchmarks.alert_rates ARCHIVE_FOLDER [--model fast]

One half of a seeded sample suggests a threshold, and the other half measures the one that is set.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from benchmarks.support.news_sample import WIRES, Sampled, scored_sample
from consumers.alerting.article_rule import fires
from consumers.alerting.rules import DEFAULT, Rule
from storage.reports.intervals import Sums, interval

AIM = 0.025
# Model-labelled, by how an outlet's name starts.
KINDS = {
    "wire services": WIRES,
    "broadcasters": ("CNN", "Fox", "NPR", "BBC", "ABC", "CBS", "CNBC", "CBN", "Al Jazeera"),
    "newspapers": (
        *("Washington Times", "Washington Post", "USA TODAY", "New York Times", "New York Post", "The Guardian"),
        *("Christian Science Monitor", "Wall Street Journal", "Chicago Sun-Times", "Daily Mail"),
    ),
    "news sites": ("Politico", "The Hill", "Vox", "Bloomberg", "MarketWatch", "Axios", "Business Insider", "Yahoo"),
    "opinion and advocacy": (
        *("Townhall", "National Review", "Salon", "Newsmax", "Reason", "Breitbart", "The Daily Caller", "Slate"),
        *("American Spectator", "Daily Beast", "TheBlaze", "Daily Kos", "The Daily Wire", "Mother Jones", "HotAir"),
        *("Media Matters", "Media Research Center", "Guest Writer"),
    ),
}
OTHERS = "columnists and others"


def kind_of(outlet: str) -> str:
    if outlet.endswith(("Opinion", "Editorial")):
        return "opinion and advocacy"
    return next((kind for kind, names in KINDS.items() if outlet.startswith(names)), OTHERS)


def share(rule: Rule, sample: Sequence[Sampled]) -> float:
    return sum(a.weight for a in sample if fires(rule, a.sentences, a.flagged)) / sum(a.weight for a in sample)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--model", default="fast")
    options = parser.parse_args()
    model, sample = scored_sample(options.archive, options.model)
    choosing, measuring = sample[::2], sample[1::2]
    tried = {step / 200: share(Rule(name="tried", threshold=step / 200), choosing) for step in range(1, 150)}
    best = min(tried, key=lambda threshold: abs(tried[threshold] - AIM))
    print(f"{model}: the first half suggests THRESHOLD = {best}, which fires on {tried[best]:.1%} of it.")
    print(f"The second half, at the {DEFAULT.bar()} that consumers/alerting/rules.py sets:\n")
    print("| kind of outlet | articles | alerts | rate | 95% interval |\n| --- | --- | --- | --- | --- |")
    parts = {kind: [a for a in measuring if kind_of(a.outlet) == kind] for kind in (*KINDS, OTHERS)}
    for kind, part in (parts | {"the archive, by weight": measuring}).items():
        count, rate = sum(fires(DEFAULT, a.sentences, a.flagged) for a in part), share(DEFAULT, part)
        # Kish's effective size, which is the size itself where the weights are equal.
        size = round(sum(a.weight for a in part) ** 2 / sum(a.weight**2 for a in part))
        hits = round(rate * size)
        low, high = interval(Sums(size, size, hits, size, hits, hits))
        print(f"| {kind} | {len(part):,} | {count} | {rate:.1%} | {100 * low:.1f}–{high:.1%} |")


if __name__ == "__main__":
    main()
