"""The JSON API, over HTTP."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from consumers.detector.detector import Detector
from monitor.web import pasted
from storage import scores
from tests import corpus
from tests.corpus import FIRST_DAY, NEW_YORK, recount, reported
from tests.pipeline import until
from tests.served import serve, store_awkward_articles
from tests.test_scorer import scorer_on

TEXT = "Café 😀 shuts\n\nThe crooked mayor rammed through his disastrous budget. The vote was on Monday."


@pytest.fixture
def api(cli):
    with serve() as client:
        yield client


def test_the_api_agrees_with_a_recount_of_the_export_across_changes_of_the_clocks(cli, on_each_database):
    cases = [
        ({}, []),
        ({"since": "2025-03-09", "until": "2025-11-02"}, ["--since", "2025-03-09", "--until", "2025-11-02"]),
        ({"own_voice": 1, "technique": "Doubt"}, ["--own-voice", "--technique", "Doubt"]),
        ({"search": "steel", "outlet": ["Wire", "Herald"]}, ["--search=steel", "--outlet=Wire", "--outlet=Herald"]),
    ]
    with serve() as api:
        corpus.fill(api.database)
        for query, flags in cases:
            query, flags = query | {"zone": NEW_YORK, "size": 20}, [*flags, "--zone", NEW_YORK]
            scored, unscored = cli.articles(*flags), cli.articles("--unscored", *flags)
            assert scored
            for every in FIRST_DAY:
                report = api.items("/api/report", **query, **{"every": every} if every else {})
                assert reported(report) == recount(scored + unscored, every, NEW_YORK)
            counts = {a["id"]: (len(a["sentences"]), sum(s["flagged"] for s in a["sentences"])) for a in scored}
            assert {a["id"]: (a["sentences"], a["flagged"]) for a in api.items("/api/articles", **query)} == counts
            assert {a["id"] for a in api.items("/api/articles", unscored=1, **query)} == {a["id"] for a in unscored}
            flagged = [(a["id"], s["text"]) for a in scored for s in a["sentences"] if s["flagged"]]
            assert sorted((s["article_id"], s["text"]) for s in api.items("/api/sentences", **query)) == sorted(flagged)


def test_an_article_a_search_and_a_comparison_are_those_of_the_commands(api, cli):
    corpus.fill(api.database)
    store_awkward_articles(api.database)
    articles = cli.articles()
    for article in (articles[0], *(a for a in articles if "/" in a["id"])):
        assert api.get(f"/api/articles/{article['id']}").json() == article
    found = api.items("/api/search", search="cafe")
    assert {a["id"] for a in found} == {a["id"] for a in articles if "Café" in a["title"]} != set()
    [compared] = api.get("/api/compare", outlet=["Wire", "Herald"]).json()
    [printed] = cli.json("compare", "Wire", "Herald")
    assert all(compared[name] == printed[name] for name in ("difference", "low", "high", "clear"))
    doubt = next(row for row in api.get("/api/techniques").json() if row["technique"] == "Doubt")
    assert doubt["sentences"] == api.get("/api/sentences", technique="Doubt").json()["total"]


def test_a_mistake_is_named_and_never_ignored(api):
    mistakes = {
        "/api/report?outlets=Wire": "outlets",
        "/api/report?since=yesterday": "since",
        "/api/report?since=2025-02-01&until=2025-01-01": "since is after until",
        "/api/report?zone=../x": "time zone",
        "/api/report?technique=Dobut": "Dobut",
        "/api/report?author=a&author=b": "only one value",
        "/api/articles?size=501": "size",
        "/api/articles?page=0": "page",
        "/api/search": "search",
        "/api/search?search=%22": "no word",
        "/api/compare?outlet=Wire": "two outlets",
    }
    for path, cause in mistakes.items():
        answer = api.get(path)
        assert (answer.status, cause in answer.json()["detail"]) == (422, True), (path, answer.text)
    assert api.get("/api/articles/%00none").status == 404


def test_openapi_describes_every_route_and_parameter(api):
    paths = api.get("/api/openapi.json").json()["paths"]
    assert {"/api/report", "/api/articles", "/api/search", "/api/score"} <= set(paths)
    for operation in (operation for methods in paths.values() for operation in methods.values()):
        assert operation["description"]
        assert all(parameter["description"] for parameter in operation.get("parameters", []))


def test_a_text_scores_as_with_the_command_and_is_not_stored(api, cli, tmp_path):
    (file := tmp_path / "text.txt").write_text(TEXT)
    [expected] = cli.json("score", file)
    assert api.score(TEXT).json() == expected | {"source": "pasted"}
    assert [row["text"] for row in api.paste(TEXT, path="/score.csv").rows()] == [
        sentence["text"] for sentence in expected["sentences"]
    ]
    assert api.items("/api/report") == []


def test_a_text_that_cannot_be_scored_is_refused_with_the_reason(api):
    refused = {
        " \n": (422, "no text"),
        "\0": (422, "no text"),
        "Le conseil municipal a voté hier soir le budget de la ville pour les écoles.": (422, "not English"),
        "a" * (pasted.MAX_CHARACTERS + 1): (413, "too long"),
    }
    for text, (status, cause) in refused.items():
        for answer in (api.score(text), api.paste(text)):
            assert (answer.status, cause.lower() in answer.text.lower()) == (status, True), text[:20]
    assert api.score("A text.", {"Content-Length": str(100 * pasted.MAX_CHARACTERS)}).status == 413


def test_a_text_is_not_scored_by_other_weights_than_those_in_force(api):
    with api.database.write() as connection:
        scores.put_in_force(connection, scores.Model("fast-older", "fast"))
    assert api.score(TEXT).status == 503


def test_pages_are_served_while_texts_wait_and_the_queue_has_an_end(api, monkeypatch):
    release, score = threading.Event(), Detector.score
    monkeypatch.setattr(Detector, "score", lambda *given, **named: release.wait(60) and score(*given, **named))
    with ThreadPoolExecutor(pasted.MAX_WAITING + 2) as threads:
        try:
            asked = [threads.submit(api.score, TEXT) for _ in range(pasted.MAX_WAITING + 2)]
            until(lambda: any(one.done() for one in asked))
            assert api.get("/").status == 200
        finally:
            release.set()
    assert sorted(one.result().status for one in asked) == [200] * (pasted.MAX_WAITING + 1) + [429]


def test_texts_share_the_model_that_the_scorer_has_loaded(api, monkeypatch):
    scorer = scorer_on(api.database, "fast")
    api.site.pasted.share(scorer)
    monkeypatch.delattr("consumers.detector.models.load")
    assert api.score(TEXT).json()["model"] == scorer.detector.name


def test_blank_filters_are_not_given_and_a_zone_holds_for_one_article(api):
    corpus.fill(api.database)
    assert api.items("/api/report", outlet="", since="", every="") == api.items("/api/report") != []
    listed = api.items("/api/articles", zone="Asia/Tokyo", outlet="Herald ")[0]
    assert api.get(f"/api/articles/{listed['id']}", zone="Asia/Tokyo").json()["published"] == listed["published"]
