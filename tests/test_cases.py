"""Each folder of tests/cases is a small site with a fault that users of feed readers have reported."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.web import Reply

CASES = sorted(Path(__file__).with_name("cases").iterdir())


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
@pytest.mark.usefixtures("on_each_database")
def test_case(folder, site, cli):
    case = json.loads((folder / "case.json").read_text())
    for poll in case["polls"]:
        site.routes = {
            path: Reply(
                (folder / reply["file"]).read_bytes().replace(b"{{BASE}}", site.base.encode()),
                reply["status"],
                {name: value.replace("{{BASE}}", site.base) for name, value in reply["headers"].items()},
            )
            for path, reply in poll.items()
        }
        cli.once(site.feed, code=None)

    articles, expected = cli.articles(), case["expect"]
    assert len(articles) == expected["articles"]
    dates = {
        title: datetime.fromisoformat(article["published"])
        for article in articles
        for title in (article["title"], *article["earlier_titles"])
    }
    assert set(expected["titles"]) <= set(dates)
    for title, date in expected["published"].items():
        assert dates[title] == datetime.fromisoformat(date)
    assert max(dates.values()) <= datetime.now(UTC)
    text = " ".join(word for article in articles for s in article["sentences"] for word in s["text"].split())
    assert [part for part in expected["contains"] if " ".join(part.split()) not in text] == []
    assert [part for part in expected["absent"] if part in text] == []
