"""One installation of the real command, driven from outside, for the fault run and the soak run."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchmarks.support.newsroom import Newsroom

COMMAND = str(Path(sys.executable).with_name("spinmeter"))


def environment(settings: Mapping[str, object]) -> dict[str, str]:
    """With these settings and none of the user's. Python keeps its bytecode, as it does after `pip install`."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("SPINMETER_", "PYTHONDONTWRITEBYTECODE"))}
    return kept | {f"SPINMETER_{name.upper()}": str(value) for name, value in settings.items()}


class Installation:
    def __init__(self, home: Path, room: Newsroom, **settings: str) -> None:
        """It knows the newsroom's feeds, and has polled them while they were empty, so no article is a backlog."""
        usual = {"home": home, "model": "fast", "poll_seconds": 1, "alert_url": room.webhook, "alerts_per_hour": 10**6}
        self._environment = environment(usual | settings)
        self._home, self.log = home, home / "log"
        self._started: list[subprocess.Popen[bytes]] = []
        home.mkdir()
        self.run("run", "--once", *room.urls)

    def run(self, *words: str) -> str:
        done = subprocess.run([COMMAND, *words], env=self._environment, cwd=self._home, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"spinmeter {' '.join(words)} failed: {done.stderr}")
        return done.stdout

    def ask(self, *words: str) -> Any:
        return json.loads(self.run(*words, "--format", "json"))

    def start(self, *words: str) -> "subprocess.Popen[bytes]":
        with self.log.open("a") as log:
            self._started.append(
                subprocess.Popen([COMMAND, *words], env=self._environment, cwd=self._home, stderr=log, process_group=0)
            )
        return self._started[-1]

    def close(self) -> None:
        for process in self._started:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
