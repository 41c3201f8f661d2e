"""Outages, leases, `status`, the endpoints and the log."""

import json
import os
import resource
import signal
import socket
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from tempfile import TemporaryDirectory
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

import psutil
import pytest
import torch
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import update

from benchmarks.support import newsroom
from consumers import cores, outages
from consumers.batching import Batches
from monitor.operation import presence
from monitor.pulse import Pulse
from storage import processes, tables
from storage.database import Database
from storage.errors import Unavailable
from storage.fetching import leases
from storage.stream import embedded, messages
from storage.stream.protocol import ARTICLES, SCORED, Message
from tests import services
from tests.conftest import required
from tests.pipeline import until
from tests.stored import article
from tests.streams import backlog


def get(port, path):
    try:
        with urlopen(f"http://127.0.0.1:{port}{path}") as response:
            return response.status, response.read().decode().strip()
    except HTTPError as refusal:
        return refusal.code, refusal.read().decode().strip()
    except URLError:
        return None, ""


def metrics(port):
    families = text_string_to_metric_families(get(port, "/metrics")[1])
    return {(s.name.removeprefix("spinmeter_"), *s.labels.values()): s.value for f in families for s in f.samples}


def test_a_daemon_waits_for_its_database_at_the_start_and_later_and_says_so_once(start):
    database_port, port = services.free_ports(2)
    url = f"postgresql://postgres:s3cret@127.0.0.1:{database_port}/postgres"
    daemon = start("run", "--role", "score", database_url=url, metrics_port=port, log_format="json")
    until(lambda: get(port, "/readyz") == (503, "it can't use the database"))
    assert get(port, "/healthz") == (200, "ok")
    with TemporaryDirectory() as folder, required():
        for scored in (1, 2):
            with services.postgres_server(folder, database_port):
                database = Database(url)
                embedded.EmbeddedStream(database).publish(ARTICLES, [messages.encode(article(scored))])
                database.close()
                until(lambda n=scored: metrics(port)["articles_scored_total",] == n)
                until(lambda: get(port, "/readyz") == (200, "ok"))
                until(lambda: metrics(port).get(("lag_messages", "articles")) == 0)
                assert metrics(port)["processes", "score"] == 1
            until(lambda: metrics(port)["service_up", "database"] == 0)
    daemon.child.send_signal(signal.SIGTERM)
    assert daemon.finish() == 0
    lines = [json.loads(line) for line in daemon.stderr.splitlines()]
    said = [line["level"] for line in lines if line["level"] == "warning" or "is back" in line["message"]]
    assert said[0] == "warning"
    assert ("warning", "warning") not in set(zip(said, said[1:], strict=False))  # noqa: RUF007
    assert "s3cret" not in daemon.stderr


def test_the_endpoints_tell_a_starting_or_stuck_process():
    assert (Pulse().why_unhealthy(), Pulse().why_unready()) == (None, "it is starting")
    assert Pulse(looked=-1e9).why_unhealthy() == "the main loop is stuck"


def test_a_role_that_fails_on_a_service_that_answers_makes_the_process_unready(monkeypatch):
    monkeypatch.setattr(outages, "_last_failure", {})
    pulse = Pulse()
    watch = presence._Watch(pulse, "database", lambda: presence._watch_others(pulse))
    watch()
    assert pulse.outage() is None
    for error in (Unavailable("disk full"), Unavailable("no memory", "GPU")):
        outages.note(error)
    watch()
    assert pulse.outage() == "it can't use the database, it can't use the GPU"
    monkeypatch.setattr(outages, "QUIET_SECONDS", 0)
    watch()
    assert pulse.outage() is None


def test_two_fetchers_ask_for_each_page_once(start, cli, monkeypatch):
    asked, get_page = Counter(), newsroom._Requests.do_GET
    monkeypatch.setattr(newsroom._Requests, "do_GET", lambda request: (asked.update([request.path]), get_page(request)))
    with newsroom.newsroom(100) as room:
        cli.once(*room.urls)
        room.out = 64
        both = [start("run", "--once", "--role", "fetch") for _ in range(2)]
        assert [process.finish() for process in both] == [0, 0]
    assert {count for path, count in asked.items() if path.startswith("/story/")} == {1}
    assert cli.json("status")["lag"] == {"articles": 64}


def test_a_lease_holds_while_its_holder_lives(database):
    started = datetime.fromtimestamp(psutil.Process().create_time(), UTC)
    own = processes.Process("a", socket.gethostname(), os.getpid(), started, ["fetch"])
    with database.write(alone=True) as connection:
        processes.beat(connection, own)
        assert [leases.take(connection, "host", holder) for holder in "aba"] == [True, False, True]
        connection.execute(update(tables.operating.processes).values(seen=datetime.now(UTC) - timedelta(minutes=1)))
        assert leases.take(connection, "host", "b")
        # An earlier process with this number has died. Of another machine's, nothing is known.
        earlier = replace(own, id="earlier", started=started - timedelta(minutes=1))
        for process in (own, earlier, replace(earlier, id="far", machine="another")):
            processes.beat(connection, process)
        assert {process.id for process in presence.running(connection)} == {"a", "far"}


def test_status_names_what_is_wrong(cli, tmp_path):
    assert cli("status", "--check").stdout.startswith("Nothing is wrong.")
    (port,) = services.free_ports(1)
    cli.once(f"http://user:s3cret@127.0.0.1:{port}/feed.xml", code=1)
    (archive := tmp_path / "a.jsonl").write_text(
        json.dumps({"url": "http://a.example/1", "outlet": "A", "title": "T", "text": "It rained."})
    )
    cli("import", "--no-wait", archive)
    shown = cli("status", "--check", code=1).stdout
    assert "articles wait, and no scorer runs: 1" in shown
    assert "feeds failing: 1 of 1" in shown
    assert "s3cret" not in shown + cli("status", "--format", "json").stdout
    assert "Can't use Kafka" in cli("--kafka-brokers", f"127.0.0.1:{port}", "status").stdout


def test_a_full_disk_loses_nothing_that_was_acknowledged(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("SPINMETER_DATABASE_URL", url := f"sqlite:///{tmp_path / 'spinmeter.db'}")
    database = Database(url)
    stream, acknowledged = embedded.EmbeddedStream(database), 0
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, hard))
    try:
        with pytest.raises(Unavailable):
            for acknowledged in range(10_000):
                stream.publish(ARTICLES, [messages.encode(article(acknowledged))])
        with pytest.raises(Unavailable):
            cli("run", "--once", "--role", "score")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
    cli("run", "--once", "--role", "score")
    assert len(cli.articles()) == acknowledged > 5


def test_batches_are_halved_when_the_gpu_runs_out_of_memory():
    def work(rows):
        if len(rows) > room:
            raise torch.OutOfMemoryError
        return len(rows)

    batches, room = Batches(800), 2
    done = batches.run([100] * 8, work)
    assert (sorted(row for rows, _ in done for row in rows), batches.tokens) == (list(range(8)), 200)
    room = 0
    with pytest.raises(Unavailable, match="even one"):
        batches.run([100] * 8, work)


def test_only_unread_scored_messages_expire(database):
    stream = embedded.EmbeddedStream(database)
    for topic in (ARTICLES, SCORED):
        stream.publish(topic, [Message("old", b"")])
    with database.write() as connection:
        connection.execute(update(tables.streaming.messages).values(published=datetime.now(UTC) - timedelta(days=91)))
    stream.publish(SCORED, [Message("new", b"")])
    embedded.prune(database)
    assert (backlog(stream, ARTICLES), backlog(stream, SCORED)) == (1, 1)


def test_a_containers_cpu_limit_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(cores, "QUOTA", quota := tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    for limit, wanted in (("150000 100000", 2), ("max 100000", 64)):
        quota.write_text(limit)
        assert cores.cores() == wanted
