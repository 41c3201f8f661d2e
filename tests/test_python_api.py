import multiprocessing
import re
from datetime import date
from pathlib import Path

import pytest

import spinmeter

TEXT = "Council votes\nThese vile, corrupt crooks are destroying our great nation. The meeting ended at nine."


@pytest.fixture
def stored(cli, tmp_path):
    lines = [
        f"https://{outlet}.example/{day},{outlet},Vote {day},2025-06-0{day},{TEXT.splitlines()[1].replace(',', '')}"
        for outlet in ("post", "times")
        for day in (1, 2, 9)
    ]
    (archive := tmp_path / "news.csv").write_text("\n".join(["url,outlet,title,published,text", *lines]))
    cli("import", archive)


def test_a_text_gets_the_commands_record(cli, tmp_path):
    (file := tmp_path / "story.txt").write_text(TEXT)
    [printed] = cli.json("score", file)
    assert spinmeter.score(TEXT) == printed | {"source": "text 0"}
    assert [sentence["flagged"] for sentence in printed["sentences"]] == [False, True, False]


def test_many_texts_come_in_order():
    texts = [f"Story {number}\nThe vote was held." for number in range(40)]
    assert [record["text"] for record in spinmeter.score_all(iter(texts))] == texts


@pytest.mark.parametrize(
    ("texts", "message"),
    [([TEXT, " "], "text 1: no text"), ([float("nan")], "text 0: nan is not a string"), (TEXT, "several texts")],
)
def test_a_bad_text_is_named(texts, message):
    with pytest.raises(spinmeter.BadInput, match=message):
        list(spinmeter.score_all(texts))


def test_reports_and_exports_are_the_commands(cli, stored):
    store = spinmeter.Store()
    assert len(store.report("week")) == 6
    assert store.report("week") == cli.json("report", "--every", "week")
    chosen, options = {"outlet": "post", "since": date(2025, 6, 2)}, ("--outlet", "post", "--since", "2025-06-02")
    assert store.report(**chosen) == cli.json("report", *options)
    assert len(list(store.articles(**chosen))) == 2
    assert [row["text"] for row in store.sentences(**chosen)] == [
        row["text"] for row in cli.json("export", "sentences", *options)
    ]


@pytest.mark.parametrize(
    ("given", "message"),
    [({"outlets": "post"}, "no such filter"), ({"every": "hour"}, "every"), ({"since": "3/4"}, "day")],
)
def test_a_bad_filter_is_refused(stored, given, message):
    with pytest.raises(spinmeter.BadInput, match=message):
        spinmeter.Store().report(**given)


def test_a_mistyped_home_is_not_an_empty_report(tmp_path):
    with pytest.raises(spinmeter.BadInput, match="no database"):
        spinmeter.Store(home=tmp_path / "typo").report()
    assert not (tmp_path / "typo").exists()


def test_the_manuals_examples_run(stored, capsys):
    page = (Path(__file__).parents[1] / "docs" / "python.md").read_text()
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert "Loaded_Language" in capsys.readouterr().out


def test_the_texts_before_a_bad_one_are_all_given():
    given = []
    with pytest.raises(spinmeter.BadInput, match="text 20"):
        given.extend(spinmeter.score_all([*[TEXT] * 20, "", TEXT]))
    assert len(given) == 20


def test_half_an_emoji_is_no_obstacle():
    assert (
        spinmeter.score("Vote\nThe \ud83d budget passed today.")["sentences"][1]["text"] == "The ? budget passed today."
    )


def test_a_forked_worker_can_score():
    expected = spinmeter.score(TEXT)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(spinmeter.score, [TEXT]).get(60) == expected
