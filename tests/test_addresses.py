from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storage import addresses
from storage.errors import BadInput

words = st.text("abcxyz0123456789", min_size=1, max_size=8)
hosts = words.map("n{}.example".format)
paths = st.lists(st.text("abcXYZ019-é", min_size=1, max_size=8), min_size=1, max_size=3).map("/".join)
queries = st.dictionaries(st.sampled_from(["id", "p", "page", "story", "cid", "ref"]), st.integers(0, 999))
tracking = st.lists(st.sampled_from(["utm_source=x", "UTM_Medium=", "fbclid=1", "ref=rss", "src=feed", "at_id=2"]))


def address(host, path, query):
    return f"https://{host}/{path}?" + "&".join(f"{name}={value}" for name, value in query.items())


@given(hosts, paths, queries, tracking, st.randoms(use_true_random=False))
def test_every_spelling_of_a_page_has_one_key(host, path, query, trackers, chance):
    pairs = [*(f"{name}={value}" for name, value in query.items()), *trackers]
    chance.shuffle(pairs)
    scheme, port = chance.choice([("http", ""), ("HTTPS", ""), ("http", ":80"), ("https", ":443")])
    parts = [
        f" {scheme}://",
        chance.choice(["", "ada:secret@"]),
        chance.choice(["", "www.", "m.", "amp."]),
        chance.choice([host, host.upper(), f"{host}."]),
        f"{port}/",
        chance.choice(["", "./", "x/../"]),
        chance.choice([path, path.replace("é", "%C3%A9"), path.replace("é", "%c3%a9").replace("X", "%58")]),
        chance.choice(["", "/"]),
        "?" + "&".join(pairs),
        chance.choice(["", "#comments"]),
    ]
    assert addresses.key("".join(parts)) == addresses.key(address(host, path, query))


@given(st.lists(st.tuples(hosts, paths, queries), min_size=2, max_size=2), st.integers(0, 2))
def test_pages_that_differ_in_one_part_have_different_keys(pages, part):
    one = pages[0]
    other = (*one[:part], pages[1][part], *one[part + 1 :])
    assert (addresses.key(address(*one)) == addresses.key(address(*other))) == (one == other)


@given(hosts, paths, queries, tracking)
def test_cleaning_drops_only_tracking(host, path, query, trackers):
    plain = address(host, path, query)
    assert addresses.clean("&".join([plain, *trackers])) == plain.rstrip("?")


@given(
    st.sampled_from(["", "http://", "https://n.example", "https://n.example/"]), st.text() | st.text("/?#@:&=[]%. a")
)
def test_any_text_is_refused_or_cleans_for_good(start, rest):
    with suppress(BadInput):
        cleaned = addresses.clean(start + rest)
        key = addresses.key(start + rest)
        assert (addresses.clean(cleaned), addresses.key(cleaned)) == (cleaned, key)


@pytest.mark.parametrize(
    "text", ["ftp://ada:secret@n.example/", "http://ada:secret/2@n.example/", "ada:secret@n.example"]
)
def test_a_refusal_shows_no_password(text):
    with pytest.raises(BadInput, match=r"n\.example") as refusal:
        addresses.parse(text)
    assert "secret" not in str(refusal.value)
