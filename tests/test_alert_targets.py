"""What Apprise really sends, to loopback servers."""

import io
import logging
import re

import pytest
import requests
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.slack import NotifySlack

from consumers.alerting.escaping import inert_link
from consumers.alerting.targets import open_targets
from storage.alerting.outbox import Notice
from tests.alerting import SECRET, alert

HOSTILE = (
    "@everyone <!channel> <@U1> <at>Al</at> &#64;here &lt;b [win](http://win.example) **bold** `code` <img src=x>"
    "\r\nBcc: spy@win.example =?utf-8?q?=40here?="
)
SIGNS = ("@", "<!", "<at", "<img", "](", "http://win", "**", "`code", "&#64", "&lt;b", "\nBcc", "=?utf")
AWKWARD = alert(
    1,
    outlet=f"/kick {HOSTILE}",
    headline=HOSTILE,
    url="https://klaxon.example/@here/<!channel>|[a](b)?c=1&d=2",
    sentences=[{"text": HOSTILE + " and so on" * 500, "techniques": ["Doubt"]}] * 3,
)


def send(url, *alerts, form="single", timeout=15):
    return [
        target.send(Notice("message-id", form, list(alerts or [alert(1)]))) for target in open_targets(url, timeout)
    ]


def strings(value):
    if isinstance(value, dict | list):
        return [text for part in (value.values() if isinstance(value, dict) else value) for text in strings(part)]
    return [value] if isinstance(value, str) else []


def test_a_message_has_the_outlet_headline_link_rate_and_sentences(hook):
    assert send(hook.url) == [None]
    assert hook.received[0]["id"] == "message-id"
    assert hook.texts()[0].splitlines() == [
        "Flagged: Klaxon: Outrage 1",
        "Half is flagged.",
        "https://klaxon.example/1",
        "• They are crooks. (name-calling)",
        "Rule default, alert 0000000000000001",
    ]


@pytest.mark.parametrize("form", ["single", "summary"])
@pytest.mark.parametrize(
    "url",
    [
        "json://{}/hook",
        "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ",
        f"discord://{'1' * 18}/{'a' * 64}",
        "workflow://{}/flow/signature",
        "mmost://{}/token",
    ],
)
def test_outside_text_stays_text_and_fits(hook, monkeypatch, url, form):
    monkeypatch.setattr(NotifySlack, "webhook_url", f"http://{hook.base}")
    monkeypatch.setattr(NotifyDiscord, "notify_url", f"http://{hook.base}")
    post = requests.Session.request

    def on_loopback(session, method, url, **options):
        """Teams is always reached by TLS."""
        assert f"://{hook.base}/" in url
        return post(session, method, url.replace("https://", "http://", 1), **options)

    monkeypatch.setattr(requests.Session, "request", on_loopback)
    assert send(url.format(hook.base), *[AWKWARD] * 300, form=form) == [None]
    (message,) = hook.received
    text = "\n".join(strings(message)).replace("\\", "")
    assert [sign for sign in SIGNS if sign in text] == []
    assert "everyone" in text
    assert (AWKWARD.id if form == "single" else "Message message-id") in text
    assert len(message.get("content", "")) <= 2_000  # Discord's limit
    if form == "summary":
        assert text.count(AWKWARD.id) + int(re.search(r"And (\d+) more", text)[1]) == 300


def test_mail_gets_no_header_or_markup_from_an_article(mailbox):
    assert send(mailbox.up().url, AWKWARD) == [None]
    (mail,) = mailbox.received
    assert (mail["Bcc"], mail["To"], mail.get_content_type()) == (None, "editor@desk.example", "text/plain")
    assert [sign for sign in SIGNS if sign in mailbox.texts()[0]] == []


def test_each_recipient_of_a_mail_is_a_target_of_its_own(mailbox):
    results = send(mailbox.up().url.replace("to=", "to=nobody@desk.example,"))
    assert (len(results), results.count(None), len(mailbox.received)) == (2, 1, 1)


@pytest.mark.parametrize(
    "url", ["https://a.example/b_c-d.html?e=1&f=%20#/g", "http://[::1]:8080/a", "https://a.example"]
)
def test_an_ordinary_link_is_unchanged(url):
    assert inert_link(url) == url


@pytest.mark.parametrize("status", [302, 404, 500])
def test_only_success_counts_as_a_delivery(hook, status):
    hook.status = lambda _: status
    assert send(f"{hook.url}?optional=yes") == [f"it answered HTTP {status}"]


def test_a_failure_names_its_cause_and_no_secret(hooks, hook, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    log = io.StringIO()
    monkeypatch.setattr(logging.getLogger(), "handlers", [logging.StreamHandler(log)])
    assert send(hook.url) == [None]
    dead, slow = hooks(), hooks().up()
    slow.stall_at = 0
    assert send(f"{dead.url} {slow.url}", timeout=0.2) == ["it refused the connection", "it didn't answer in time"]
    names = [target.name for target in open_targets(f"{dead.url} {slow.url}", 1)]
    assert len(set(names)) == 2
    assert SECRET not in "".join([*names, log.getvalue()])
