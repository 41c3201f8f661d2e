"""What `status` prints for a person."""

from datetime import UTC, datetime

from rich.text import Text

from monitor.cli.terminal import tame
from monitor.cli.views import console
from monitor.operation.status import Status
from monitor.text.plurals import counted
from storage.processes import Process

PROCESSES_NAMED = 8


def show(status: Status, problems: list[str]) -> None:
    lines = [Text(f"! {tame(problem)}", "bold red") for problem in problems] or [Text("Nothing is wrong.", "green")]
    lines += [Text(tame(f"  {url}: {error}")) for url, error in status.feed_errors.items()]
    running = [_process(process) for process in status.processes[:PROCESSES_NAMED]] or ["nothing"]
    running += [f"and {len(status.processes) - PROCESSES_NAMED} more"] * (len(status.processes) > PROCESSES_NAMED)
    last = f"the last came {_age(status.last_article)} ago" if status.last_article else "none has come yet"
    facts = [
        *zip(["Running", *[""] * len(running)], running, strict=False),
        ("Model", status.model or "none yet"),
        (
            "Feeds",
            f"{status.feeds:,}, {status.feeds_failing:,} failing, {counted(status.pages_waiting, 'page')} to read",
        ),
        ("Articles", f"{status.scored:,} scored, {status.unscored:,} unscored; {last}"),
        ("Lag", ", ".join(f"{lag:,} on {topic}" for topic, lag in status.lag.items()) or "unknown"),
        ("Quarantine", counted(status.quarantined, "message")),
        ("Outbox", counted(sum(waiting.alerts for waiting in status.outbox), "alert")),
        ("Database", status.database),
        ("Stream", status.stream),
    ]
    lines += [Text(), *(Text.assemble((f"{name:12}", "bold"), tame(fact)) for name, fact in facts)]
    console().print(Text("\n").join(lines), soft_wrap=True)


def _process(process: Process) -> str:
    scoring = f", {process.model} on the {'GPU' if process.device == 'cuda' else 'CPU'}" if process.model else ""
    return f"{', '.join(process.roles)}: {process.machine}, pid {process.pid}, for {_age(process.started)}{scoring}"


def _age(moment: datetime) -> str:
    seconds = max(int((datetime.now(UTC) - moment).total_seconds()), 0)
    units = (("day", 86_400), ("hour", 3_600), ("minute", 60))
    return next(
        (counted(seconds // size, unit) for unit, size in units if seconds >= 2 * size), counted(seconds, "second")
    )
