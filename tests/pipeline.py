"""The `spinmeter` command for tests: in this process where that will do, and as a process of its own."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

from consumers.detector import models
from monitor.cli import app
from monitor.fetching.parsers import Parsers
from monitor.services import open_services
from monitor.settings import load
from tests.streams import PATIENCE_SECONDS, attempts

COMMAND = str(Path(sys.executable).with_name("spinmeter"))
_load_once = cache(models.load)


class InProcess:
    """Each call opens the database and the client anew, as a restart does."""

    def __call__(self, *arguments, code=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert code in (None, result.exit_code), result.stderr
        return result

    def once(self, *feeds, code=0):
        return self("run", "--once", *feeds, code=code)

    def json(self, *arguments):
        return json.loads(self(*arguments, "--format", "json").stdout)

    def articles(self, *filters):
        return self.json("export", "articles", *filters)

    def titles(self):
        return sorted(article["title"] for article in self.articles())

    def reasons(self):
        return {article["title"]: article["reason"] for article in self.articles("--unscored")}

    def feeds(self):
        return self.json("feeds", "list")

    def sql(self, statement):
        with open_services(load()) as services, services.database.write() as connection:
            result = connection.execute(statement)
            return result.all() if result.returns_rows else None


class _KeptParsers(Parsers):
    def close(self):
        """They serve the next run too, since starting them takes longer than most tests."""


@pytest.fixture(scope="session")
def kept_parsers():
    parsers = _KeptParsers(2)
    yield parsers
    Parsers.close(parsers)


@pytest.fixture
def cli(monkeypatch, kept_parsers):
    monkeypatch.setenv("SPINMETER_MODEL", "fast")
    monkeypatch.setattr("monitor.fetching.resources.Parsers", lambda _: kept_parsers)
    monkeypatch.setattr("consumers.detector.models.load", _load_once)
    monkeypatch.setattr("consumers.loop.POLL_SECONDS", 0.02)
    monkeypatch.setattr("monitor.feeds.lists.built_in", lambda: pytest.fail("A test must not read real outlets"))
    return InProcess()


@pytest.fixture
def on_each_database(monkeypatch, database_url):
    monkeypatch.setenv("SPINMETER_DATABASE_URL", database_url)


class Process:
    """The real command, in a process group of its own as under a terminal."""

    def __init__(self, log, arguments, settings):
        self._log = log
        environment = os.environ | {f"SPINMETER_{name.upper()}": str(value) for name, value in settings.items()}
        with log.open("w") as errors, log.with_suffix(".out").open("w") as output:
            self.child = subprocess.Popen(
                [COMMAND, *map(str, arguments)], env=environment, stdout=output, stderr=errors, start_new_session=True
            )

    @property
    def stderr(self):
        return self._log.read_text()

    @property
    def stdout(self):
        return self._log.with_suffix(".out").read_text()

    def finish(self, seconds=3 * PATIENCE_SECONDS):
        """Its exit code. It must leave no traceback and no process behind."""
        code = self.child.wait(seconds)
        until(lambda: not self._survivors())
        assert "Traceback" not in self.stderr, self.stderr
        return code

    def press_ctrl_c(self):
        os.killpg(self.child.pid, signal.SIGINT)

    def close(self):
        if self.child.poll() is None or self._survivors():
            with suppress(ProcessLookupError):
                os.killpg(self.child.pid, signal.SIGKILL)
        self.child.wait()

    def _survivors(self):
        survivors = []
        for process in psutil.process_iter(["status"]):
            with suppress(ProcessLookupError):
                if os.getpgid(process.pid) == self.child.pid and process.info["status"] != psutil.STATUS_ZOMBIE:
                    survivors.append(process)
        return survivors


@pytest.fixture
def start(tmp_path_factory):
    with ExitStack() as stack:

        def start(*arguments, **settings):
            log = tmp_path_factory.mktemp("process") / "process.log"
            return stack.enter_context(closing(Process(log, arguments, {"model": "fast"} | settings)))

        yield start


def until(condition):
    for _ in attempts():
        if condition():
            return
        time.sleep(0.1)
