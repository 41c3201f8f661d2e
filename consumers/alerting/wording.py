"""The title and the body of a message, in plain text and within the room that its target has."""

from consumers.alerting.escaping import inert, inert_link
from storage.alerting.alerts import Alert
from storage.alerting.outbox import Notice
from storage.techniques import technique_name

LONGEST_HEADLINE, LONGEST_OUTLET, LONGEST_SENTENCE = 150, 60, 400
SHORTEST_SENTENCE = 40

_OPENINGS = {"article": "Flagged", "spike": "Spike", "dark": "Gone dark", "test": "Test"}


def compose(notice: Notice, room: int) -> tuple[str, str]:
    return _single(notice.alerts[0], room) if notice.form == "single" else _several(notice, room)


def heading(alert: Alert) -> str:
    """It starts with a word of ours, so that no outlet's name can be a command."""
    return f"{_OPENINGS[alert.kind]}: {inert(alert.outlet, LONGEST_OUTLET)}: {inert(alert.headline, LONGEST_HEADLINE)}"


def _single(alert: Alert, room: int) -> tuple[str, str]:
    title, ending = heading(alert), f"Rule {alert.rule}, alert {alert.id}"
    lines = [inert(alert.detail), *_link(alert)]
    labels = [inert(", ".join(map(technique_name, sentence["techniques"]))) for sentence in alert.sentences]
    left = room - sum(len(part) + 8 for part in (title, ending, *lines, *labels))
    if (each := min(LONGEST_SENTENCE, left // max(1, len(labels)))) >= SHORTEST_SENTENCE:
        lines += [f"• {inert(s['text'], each)} ({label})" for s, label in zip(alert.sentences, labels, strict=True)]
    return title, "\n".join([*lines, ending])


def _several(notice: Notice, room: int) -> tuple[str, str]:
    """The strongest first, since not all may fit."""
    alerts = sorted(notice.alerts, key=lambda alert: -(alert.low or 0) if alert.kind == "article" else -1)
    count = f"{len(alerts):,} alert{'s' * (len(alerts) > 1)}"
    title = (
        f"Daily digest of {alerts[0].rule}: {count}"
        if notice.form == "digest"
        else f"Summary: {count} past the hourly limit"
    )
    ending, unlisted = f"Message {notice.id}", "And {:,} more: `spinmeter alerts list` and the site have them all."
    left, entries = room - len(title + ending + unlisted) - 10, []
    for alert in alerts:
        rate = f"{alert.rate:.0%} flagged, " if alert.rate and alert.kind == "article" else ""
        entry = "\n".join([f"{heading(alert)} ({rate}alert {alert.id})", *_link(alert)])
        if len(entry) + 2 <= left:
            left -= len(entry) + 2
            entries.append(entry)
    if len(entries) < len(alerts):
        entries.append(unlisted.format(len(alerts) - len(entries)))
    return title, "\n\n".join([*entries, ending])


def _link(alert: Alert) -> list[str]:
    return [inert_link(alert.url)] if alert.url else []
