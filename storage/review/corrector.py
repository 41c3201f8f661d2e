"""A report's rows with their corrections."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from storage import scores
from storage.reports import periods
from storage.reports.filters import Filters
from storage.reports.periods import Period
from storage.reports.rates import Rate, rates
from storage.reports.selection import Condition, Selection
from storage.review import samples
from storage.review.correction import (
    ENOUGH_LABELS,
    ONE_TECHNIQUE,
    Cells,
    Correction,
    Observation,
    correct,
    count_labels,
    merged,
    too_few,
)
from storage.review.evidence import Evidence
from storage.tables.results import articles


@dataclass(frozen=True)
class CorrectedRate(Correction, Rate):
    pass


RATE_COLUMNS = tuple(CorrectedRate.__dataclass_fields__)


def corrected_rates(connection: Connection, filters: Filters, every: Period | None = None) -> list[CorrectedRate]:
    return Corrector(connection, filters).rows(rates(connection, filters, every), every)


class Corrector:
    """For rates under these filters. It reads no article's scores until a row has enough labels."""

    def __init__(self, connection: Connection, filters: Filters) -> None:
        labelled = [one for one in samples.every(connection) if one.labelled]
        self.in_use = bool(labelled)
        self._filters, self._found, self._remarks = filters, [], []
        if labelled and not filters.technique and (model := scores.in_force(connection)):
            self._selection = Selection(connection, filters)
            self._evidence = Evidence(connection, [one for one in labelled if not one.learnt], model.name)
            self._found = self._evidence.among(self._selection)
            if learnt := ", ".join(str(one.number) for one in labelled if one.learnt):
                self._remarks.append(f"the model learnt from sample {learnt}, which therefore doesn't count")
            if self._evidence.out_of_turn:
                self._remarks.append("some labels don't count until the blank rows above them are done")
        self._no_labels = Correction(corrected_note=ONE_TECHNIQUE) if filters.technique else self._explained(too_few(0))

    def rows(self, rows: Sequence[Rate], every: Period | None = None) -> list[CorrectedRate]:
        own = self._by_row(every)
        return [
            _joined(row, self._correct(own[row.outlet, row.period], row.sentences, row.outlet, row.period, every))
            for row in rows
        ]

    def total(self, pooled: Rate) -> CorrectedRate:
        return _joined(pooled, self._correct([one.observation for one in self._found], pooled.sentences))

    def of_sample(self) -> tuple[Correction, dict[str, Correction]]:
        """In all, and for each outlet with a label. Under a sample's filter, the raw rates needn't be counted first."""
        assert self._filters.sample
        outlets = {outlet: self._correct(own, None, outlet) for (outlet, _), own in sorted(self._by_row(None).items())}
        return self._correct([one.observation for one in self._found], None), outlets

    def _by_row(self, every: Period | None) -> defaultdict[tuple[str, str | None], list[Observation]]:
        found = defaultdict(list)
        for outlet, published, observation in self._found:
            found[outlet, self._period(published, every)].append(observation)
        return found

    def _correct(
        self,
        own: Sequence[Observation],
        sentences: int | None,
        outlet: str | None = None,
        period: str | None = None,
        every: Period | None = None,
    ) -> Correction:
        if not own:
            return self._no_labels
        if (labels := count_labels(own)) < ENOUGH_LABELS:
            return self._explained(too_few(labels))
        return self._explained(correct(self._cells(outlet, period, every), own, sentences))

    def _explained(self, correction: Correction) -> Correction:
        if correction.corrected_rate is not None:
            return correction
        return replace(correction, corrected_note="; ".join([str(correction.corrected_note), *self._remarks]))

    def _cells(self, outlet: str | None, period: str | None, every: Period | None) -> Cells:
        if outlet is None:
            return merged(self._cells_by_outlet.values())
        if not every:
            return self._cells_by_outlet[outlet]
        within = _within(period, every, self._filters.zone)
        return self._evidence.frames.cells(self._selection, articles.c.outlet == outlet, within)[outlet]

    @cached_property
    def _cells_by_outlet(self) -> dict[str, Cells]:
        return self._evidence.frames.cells(self._selection)

    def _period(self, published: datetime | None, every: Period | None) -> str | None:
        if not (published and every):
            return None
        return periods.first_day(published.astimezone(ZoneInfo(self._filters.zone)).date(), every).isoformat()


def _joined(rate: Rate, correction: Correction) -> CorrectedRate:
    return CorrectedRate(**vars(rate), **vars(correction))


def _within(period: str | None, every: Period, zone: str) -> Condition:
    if period is None:
        return articles.c.published.is_(None)
    first = date.fromisoformat(period)
    start, end = (periods.midnight(day, zone) for day in (first, periods.following(first, every)))
    return (articles.c.published >= start) & (articles.c.published < end)
