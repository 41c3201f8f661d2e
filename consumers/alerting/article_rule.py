"""The rule of the kind `article`: one article with much propaganda in its own voice."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from consumers.alerting.escaping import one_line
from consumers.alerting.rules import Rule
from storage.alerting import alerts, timelines
from storage.alerting.alerts import Alert
from storage.batches import batched
from storage.records import Record
from storage.reports import exporting
from storage.reports.filters import Filters
from storage.reports.intervals import Sums, interval
from storage.reports.selection import Selection
from storage.techniques import technique_name
from storage.words import indexed_words, terms

STRONGEST = 3
STALE = timedelta(days=7)


def lower_bound(sentences: int, flagged: int) -> float:
    """The reports' interval, with each sentence as a cluster of its own."""
    return interval(Sums(sentences, sentences, flagged, sentences, flagged, flagged))[0]


def fires(rule: Rule, sentences: int, flagged: int) -> bool:
    return flagged > 0 and sentences >= rule.min_sentences and lower_bound(sentences, flagged) >= rule.bar()


def raise_alerts(connection: Connection, rules: Sequence[Rule], article_id: str) -> None:
    """For an article whose score has just been stored, in that same transaction."""
    rules = [rule for rule in rules if rule.kind == "article"]
    if not rules or not timelines.is_news(connection, article_id, STALE):
        return
    for rule in rules:
        selection = Selection(connection, rule.filters().but(search=None))
        if any(fires(rule, one.sentences, one.flagged) for one in timelines.counted(connection, selection, article_id)):
            (record,) = exporting.records(connection, selection, [article_id])
            if not rule.search or _has_words(record["text"], rule.search):
                alerts.save(connection, _alert(rule, record, datetime.now(UTC)))


def replay(connection: Connection, rule: Rule, filters: Filters) -> Iterator[Alert]:
    selection = Selection(connection, filters)
    found = timelines.counted(connection, selection)
    hits = {one.article_id: one.when for one in found if fires(rule, one.sentences, one.flagged)}
    for ids in batched(hits, exporting.AT_A_TIME):
        for record in exporting.records(connection, selection, ids):
            yield _alert(rule, record, hits[record["id"]])


def _has_words(text: str, search: str) -> bool:
    """As the search index would say, without having it list every other article that has them."""
    words = f" {indexed_words(text)} "
    return all(f" {word}{'' if star else ' '}" in words for word, star in terms(search))


def _alert(rule: Rule, record: Record, raised: datetime) -> Alert:
    own = [sentence for sentence in record["sentences"] if not sentence["quoted"]]
    flagged = sorted((sentence for sentence in own if sentence["flagged"]), key=lambda s: -s["probability"])
    rate, low = len(flagged) / len(own), lower_bound(len(own), len(flagged))
    marked = f"flagged for {technique_name(rule.technique)}" if rule.technique else "flagged"
    return Alert(
        id=rule.alert_id(record["id"]),
        rule=rule.name,
        kind=rule.kind,
        raised=raised,
        outlet=record["outlet"],
        headline=one_line(record["title"]) or "(no headline)",
        detail=f"{rate:.0%} {marked} in its own voice: {len(flagged)} of {len(own)} sentences, by {record['model']}.",
        rate=rate,
        low=low,
        article_id=record["id"],
        url=record["url"],
        sentences=[
            {"text": one_line(s["text"]), "techniques": list(dict.fromkeys(span["technique"] for span in s["spans"]))}
            for s in flagged[:STRONGEST]
        ],
    )
