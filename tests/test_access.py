"""Who the site answers, and how it starts and stops."""

import re
import socket
import subprocess
import sys
from base64 import b64encode

import pytest

from monitor import daemon
from monitor.services import open_services
from monitor.settings import load
from monitor.web.server import open_site
from storage.errors import SpinmeterError
from tests.pipeline import until
from tests.served import Client, serve
from tests.web import story

TOKEN = "a-token-for-these-tests"
PATHS = ("/", "/api/report", "/api/openapi.json", "/rates.csv", "/static/site.css")


@pytest.fixture
def busy_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        yield taken.getsockname()[1]


def test_it_listens_on_loopback_and_answers_only_to_its_own_names():
    with serve() as site:
        assert site.url.startswith("http://127.0.0.1:")
        for path in PATHS:
            for host in ("localhost:1", "LOCALHOST", "127.0.0.1:80", "[::1]:80"):
                answer = site.get(path, {"Host": host})
                assert answer.status == 200
                assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'")
            for host in ("other.example", "localhost.other.example", "127.0.0.1.example", "192.0.2.1", "[", ""):
                assert site.get(path, {"Host": host}).status == 400, host


def test_a_token_guards_every_path():
    def basic(login):
        return f"Basic {b64encode(login.encode()).decode()}"

    with serve(web_token=TOKEN, web_names="news.example, Spin.example") as site:
        for path in PATHS:
            for right in (f"Bearer {TOKEN}", basic(f"ada:{TOKEN}")):
                assert site.get(path, {"Authorization": right}).status == 200
            for wrong in ("", "Bearer ", f"Bearer {TOKEN}x", basic(f"{TOKEN}:"), "Basic é", "Bearer é", TOKEN):
                assert site.get(path, {"Authorization": wrong}).status == 401
        assert site.score("A text.").status == 401
        statuses = {"spin.example:443": 200, "192.0.2.1": 200, "other.example": 400}
        for host, status in statuses.items():
            assert site.get("/", {"Authorization": f"Bearer {TOKEN}", "Host": host}).status == status


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"web_host": "0.0.0.0"}, "needs a token"),
        ({"web_names": "a.example"}, "needs a token"),
        ({"web_token": "x"}, "16"),
    ],
)
def test_it_serves_no_other_machine_without_a_good_token(settings, cause):
    with pytest.raises(SpinmeterError, match=cause), serve(**settings):
        pass


def test_another_site_cannot_make_a_browser_post(cli):
    with serve() as site:
        others = [{"Sec-Fetch-Site": value} for value in ("cross-site", "same-site")]
        others += [{"Origin": origin} for origin in ("https://other.example", "null", "http://127.0.0.1:1")]
        for headers in others:
            assert site.paste("A text.", headers).status == site.score("A text.", headers).status == 403
        for headers in ({"Sec-Fetch-Site": "same-origin"}, {"Origin": site.url}, {}):
            assert site.paste("A text.", headers).status == 200
        assert "Access-Control-Allow-Origin" not in site.get("/api/report", others[2]).headers


def test_it_takes_a_free_port_when_the_usual_one_is_busy(busy_port, monkeypatch):
    monkeypatch.setattr("monitor.web.server.USUAL_PORT", busy_port)
    with open_services(load()) as services, open_site(services) as site:
        assert not site.url.endswith(f":{busy_port}")
        assert Client(site.url).get("/").status == 200


def test_a_named_port_that_is_busy_stops_only_the_site(start, cli, site, busy_port):
    site.publish(story(1))
    process = start("run", site.feed, "--port", busy_port)
    until(cli.articles)
    process.press_ctrl_c()
    assert process.finish() == 0
    assert f"warning: can't serve the site on 127.0.0.1, port {busy_port}" in process.stderr
    with open_services(load(web_port=busy_port)) as services, pytest.raises(SpinmeterError, match="in use"):
        daemon.run_forever(services, ["web"])


def test_the_process_ends_when_its_site_dies(monkeypatch):
    async def fail(_):
        raise OSError("it broke")

    monkeypatch.setattr("uvicorn.Server.main_loop", fail)
    monkeypatch.setattr("monitor.daemon.LOOK_SECONDS", 0.05)
    with open_services(load(web_port=0)) as services, pytest.raises(ExceptionGroup) as raised:
        daemon.run_forever(services, ["web"])
    assert raised.group_contains(SpinmeterError, match="the site stopped: it broke")


@pytest.mark.parametrize(("command", "outlets"), [("run --role web", 0), ("demo --serve", 4)])
def test_the_command_prints_its_address_and_stops_at_ctrl_c(start, command, outlets):
    process = start(*command.split(), "--port", 0)
    until(lambda: "the site is at" in process.stderr)
    site = Client(re.search(r"the site is at (\S+)", process.stderr)[1])
    report = site.items("/api/report")
    assert len(report) == outlets
    assert all(row["outlet"] in process.stdout for row in report)
    with socket.create_connection(("127.0.0.1", int(site.url.rpartition(":")[2]))):  # as a browser leaves one open
        process.press_ctrl_c()
        assert process.finish() == 0


def test_help_and_score_import_no_web_stack(tmp_path):
    (file := tmp_path / "text.txt").write_text("The vote was on Monday.")
    program = (
        "import sys; from monitor.cli import app\n"
        "for arguments in (['--help'], ['score', sys.argv[1]]): app(arguments, standalone_mode=False)\n"
        "print({'fastapi', 'starlette', 'uvicorn', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, file], text=True).splitlines()[-1] == "set()"
