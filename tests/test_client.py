"""The guarded client. Every address here is a loopback server of the test's own."""

import asyncio
import gzip
import ssl
import subprocess

import pytest

from monitor.http.client import MAX_PAGE_BYTES, MAX_REDIRECTS, Client
from monitor.http.failures import TryLater
from monitor.http.guard import is_public
from storage.errors import BadInput
from tests.web import Reply, redirect, story


def get(address, trusted=None, timeout=30):
    async def request():
        async with Client(timeout) as client:
            return await client.get(address, trusted=trusted or address)

    return asyncio.run(request())


@pytest.mark.parametrize("host", ["127.0.0.2", "inner.test", "[::ffff:127.0.0.2]", "2130706434", "127.2"])
def test_neither_a_link_nor_a_redirect_reaches_another_private_host(sites, names, host):
    own, inner = sites(), sites("127.0.0.2")
    names |= dict.fromkeys(["inner.test", "2130706434", "127.2"], inner)
    address = f"http://{host}:{inner.server_port}/"
    own.routes["/away"] = redirect(address)
    for link in (address, f"{own.base}/away"):
        with pytest.raises(BadInput, match=r"private address|not a valid address") as refusal:
            get(link, trusted=own.feed)
        assert not isinstance(refusal.value, TryLater)
    assert inner.requests == []


def test_the_feeds_own_host_may_be_private_on_any_port(sites, names):
    names["intranet.test"] = site = sites("127.0.0.2")
    site.routes["/"] = "hello"
    assert get(f"http://intranet.test:{site.server_port}/", trusted="http://intranet.test/feed").body == b"hello"


def test_one_feeds_host_is_not_trusted_for_another_feed(cli, sites):
    outer, inner = sites(), sites("127.0.0.2")
    inner.publish(story(1))
    inner.routes["/secret"] = story(2).page()
    outer.publish(story(2, link=f"{inner.base}/secret"), title="Outer")
    cli.once(inner.feed, outer.feed)
    assert cli.titles() == [story(1).title]
    assert "private address" in cli.reasons()[story(2).title]
    assert inner.asked("/secret") == []


def test_sitemaps_and_home_pages_are_guarded_too(cli, sites):
    outer, inner = sites(), sites("127.0.0.2")
    inner.publish(story(1))
    outer.routes = {
        "/index.xml": f"<sitemapindex><sitemap><loc>{inner.feed}</loc></sitemap></sitemapindex>",
        "/": f'<html><link rel="alternate" type="application/rss+xml" href="{inner.feed}"></html>',
        "/feed.xml": redirect(inner.feed),
    }
    cli.once(*(outer.base + path for path in outer.routes), code=1)
    assert inner.requests == []


@pytest.mark.parametrize(
    "address",
    [
        *("10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "240.0.0.1"),
        *("::1", "::", "fe80::1", "fc00::1", "fec0::1", "ff02::1", "::ffff:10.0.0.1", "::10.0.0.1"),
        *("64:ff9b::10.0.0.1", "2002:a00:1::", "127.1", "name"),
    ],
)
def test_what_is_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:1"])
def test_what_is_public(address):
    assert is_public(address)


def test_only_http_and_https_are_followed(site, tmp_path):
    site.routes = {"/file": redirect(tmp_path.as_uri()), "/nowhere": Reply(status=302)}
    for address in (tmp_path.as_uri(), f"{site.base}/file", f"{site.base}/nowhere"):
        with pytest.raises(BadInput, match="not an http or https address"):
            get(address, trusted=site.feed)


def test_a_certificate_that_nobody_vouches_for_is_refused(sites, tmp_path):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key -out cert"
    subprocess.run(["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    site = sites(tls=tls)
    with pytest.raises(BadInput, match="TLS certificate can't be trusted"):
        get(site.feed)
    assert site.requests == []


def test_the_size_limit_counts_what_is_decompressed(site):
    for path, size in (("/fits", MAX_PAGE_BYTES), ("/bomb", MAX_PAGE_BYTES + 1)):
        site.routes[path] = Reply(gzip.compress(bytes(size)), headers={"Content-Encoding": "gzip"})
    site.routes["/endless"] = Reply(iter(lambda: bytes(2**16), None))
    assert len(get(f"{site.base}/fits").body) == MAX_PAGE_BYTES
    for path in ("/bomb", "/endless"):
        with pytest.raises(BadInput, match="too large"):
            get(site.base + path)


def test_a_redirect_loop_ends(site):
    site.routes = {"/a": redirect("/b"), "/b": redirect("/a")}
    with pytest.raises(BadInput, match="redirects"):
        get(f"{site.base}/a")
    assert len(site.requests) == MAX_REDIRECTS + 1


def test_the_time_limit_covers_a_trickle_and_all_redirects(site):
    site.routes["/trickle"] = Reply(b"." for _ in iter(lambda: site.closing.wait(0.02), True))
    site.routes["/dawdle"] = lambda _: site.closing.wait(0.1) or redirect("/dawdle")
    for path in site.routes:
        with pytest.raises(TryLater, match="timed out"):
            get(site.base + path, timeout=0.3)


def test_a_page_that_is_cut_off_is_tried_again_rather_than_used(site):
    site.routes["/"] = Reply("half a story", headers={"Content-Length": "1000"})
    with pytest.raises(TryLater, match="broken answer"):
        get(site.base)


@pytest.mark.usefixtures("names")
def test_an_unknown_name_is_called_that():
    with pytest.raises(TryLater, match="name is not found"):
        get("http://nowhere.test/")


def test_a_login_is_sent_to_its_own_host_only(sites):
    own, other = sites(), sites()
    own.routes["/"], other.routes["/"] = redirect(other.base), "hello"
    get(own.base.replace("//", "//ada:secret@"))
    assert [request.headers["Authorization"] for request in own.requests + other.requests] == [
        "Basic YWRhOnNlY3JldA==",
        None,
    ]
