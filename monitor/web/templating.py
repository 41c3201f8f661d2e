"""The templates, and how they word figures. Every value is escaped."""

from datetime import UTC, date, datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from monitor.text.plurals import counted
from monitor.web import chart_period, marking, trends
from storage import addresses, techniques
from storage.errors import BadInput
from storage.reports.rates import ENOUGH_ARTICLES
from storage.review.correction import ENOUGH_FOR_SHARE, ENOUGH_LABELS

MISSING = "–"


def _percent(share: float | None, digits: int = 1) -> str:
    return MISSING if share is None else f"{share:.{digits}%}"


def _points(share: float | None) -> str:
    return MISSING if share is None else f"{100 * share:+.1f}".replace("-", "−")


def _day(moment: str | None) -> str:
    if not moment:
        return "no date"
    day = date.fromisoformat(moment[:10])
    return f"{day.day} {day:%b %Y}"


def _minute(moment: datetime | None) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M}" if moment else MISSING


def _is_web_address(address: str) -> bool:
    try:
        addresses.parse(address)
    except BadInput:
        return False
    return address.lower().startswith(("http://", "https://"))


def _filter_in_words(name: str, value: str) -> str:
    if name == "technique":
        return f"Technique: {techniques.describe(value).name}"
    switches = {"headlines": "Headlines only", "own_voice": "Own voice only", "syndicated": "Without syndicated copy"}
    names = {"since": "From", "until": "To", "zone": "Time zone", "search": "Words", "sample": "Articles of sample"}
    return switches.get(name) or f"{names.get(name, name.capitalize())}: {value}"


_environment = Environment(
    loader=PackageLoader("monitor.web"), autoescape=True, undefined=StrictUndefined, lstrip_blocks=True
)
_environment.filters |= {
    "percent": _percent,
    "points": _points,
    "number": "{:,}".format,
    "counted": counted,
    "day": _day,
    "minute": _minute,
    "sentence": lambda words: f"{words[:1].upper()}{words[1:]}.",
}
_environment.tests["web_address"] = _is_web_address
_environment.globals |= {
    "describe": techniques.describe,
    "TECHNIQUES": techniques.TECHNIQUES,
    "FAMILIES": techniques.FAMILIES,
    "ENOUGH_ARTICLES": ENOUGH_ARTICLES,
    "ENOUGH_LABELS": ENOUGH_LABELS,
    "ENOUGH_FOR_SHARE": ENOUGH_FOR_SHARE,
    "filter_in_words": _filter_in_words,
    "changes": marking.changes,
    "paragraphs": marking.paragraphs,
    "pieces": marking.pieces,
    "techniques_used": marking.techniques_used,
    "scale": trends.scale,
    "days_of": chart_period.days_of,
    "top_of": trends.top,
    "zip": zip,
}


def fill(template: str, **values: Any) -> str:
    return _environment.get_template(f"{template}.html").render(values)
