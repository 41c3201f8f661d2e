"""`report --format html`: one page that holds its own styles, charts and data."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from hashlib import sha256
from importlib.resources import files
from typing import Any

from sqlalchemy import Connection

from monitor.web import trends
from monitor.web.address import Choices, Nowhere
from monitor.web.csv_response import as_csv
from monitor.web.model_figures import measured
from monitor.web.templating import fill
from storage import scores
from storage.reports import marks
from storage.reports.filters import Filters
from storage.reports.periods import Period
from storage.reports.rates import pooled, rates
from storage.review.corrector import Corrector


def render(connection: Connection, filters: Filters, every: Period | None) -> str:
    model = scores.in_force(connection)
    style = _static("uplot/uPlot.min.css", "site.css")
    script = f"/* uPlot\n{_static('uplot/LICENSE')}*/\n{_static('uplot/uPlot.iife.min.js', 'charts.js')}"
    corrector, trend = Corrector(connection, filters), trends.trend(connection, filters, every)
    return fill(
        "html_report",
        address=Nowhere("", filters, Choices(every=every)),
        model=model and model.name,
        measured=model and measured(model),
        made=datetime.now(UTC),
        reviewed=corrector.in_use,
        total=corrector.total(pooled(connection, filters)),
        rates=corrector.rows(rates(connection, filters)),
        trend=trend,
        corrected_periods=corrector.rows(trend.rows, trend.every),
        techniques=marks.techniques(connection, filters),
        style=style,
        script=script,
        policy=f"default-src 'none'; img-src data:; style-src {_allowed(style)}; script-src {_allowed(script)}",
        csv_address=_csv_address,
    )


def _static(*names: str) -> str:
    return "\n".join(files("monitor.web").joinpath("static", name).read_text(encoding="utf-8") for name in names)


def _allowed(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _csv_address(rows: Iterable[Any]) -> str:
    table: Sequence[dict[str, Any]] = list(map(asdict, rows))
    return "data:text/csv;base64," + b64encode("".join(as_csv(table, list(table[0]))).encode()).decode()
