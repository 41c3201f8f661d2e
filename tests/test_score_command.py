import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings

from consumers.detector import models
from consumers.detector.sentences import split
from monitor.demo.site import Story, serve_stories
from tests.test_sentences import any_text

TITLE = "Council approves the budget"
PLAIN = "The council met on Monday and approved the budget for next year."
LOADED = "These vile, treacherous parasites are destroying our great nation with their disgusting lies!"
TEXT = f"{TITLE}\r\n\r\n{PLAIN} Zoë 😀 Müller was there. {LOADED}\r\n"


def score(*words, stdin=None):
    command = [Path(sys.executable).with_name("spinmeter"), "score", *words]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=300)


def records(*words, **options):
    return [json.loads(line) for line in score("--format", "jsonl", *words, **options).stdout.splitlines()]


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a.txt").write_bytes(TEXT.encode())
    return tmp_path / "a.txt"


@pytest.fixture(scope="module")
def fast():
    return models.load("fast")


@pytest.mark.parametrize("model", models.SHIPPED)
def test_the_record(file, model):
    [record] = records(file, "--model", model)
    assert (record["source"], record["title"], record["text"]) == (str(file), TITLE, TEXT)
    assert (record["url"], record["outlet"], record["published"], record["earlier_titles"]) == (None, None, None, [])
    assert record["model"].startswith(f"{model}-")
    assert [sentence["flagged"] for sentence in record["sentences"]] == [False, False, False, True]
    for sentence in record["sentences"]:
        assert TEXT[sentence["start"] : sentence["end"]] == sentence["text"]
        assert bool(sentence["spans"]) == sentence["flagged"]
    assert any("parasites" in TEXT[span["start"] : span["end"]] for span in record["sentences"][3]["spans"])


def test_a_person_sees_spans_and_techniques_but_no_escape_codes():
    shown = score("-", stdin=f"{TITLE}\x1b[2J\n{PLAIN}\n{LOADED}").stdout
    assert "1 of 3 sentences flagged" in shown
    assert "](name-calling)" in shown or "](loaded language)" in shown
    assert "\x1b" not in shown


def test_csv_has_a_row_for_each_sentence_and_no_formula():
    rows = list(csv.DictReader(io.StringIO(score("-", "--format", "csv", stdin=f"=1+1 is two\n{LOADED}").stdout)))
    assert [row["text"] for row in rows] == ["'=1+1 is two", LOADED]


def test_what_fails_is_named_and_the_rest_is_scored_in_order(file, tmp_path):
    bad = {
        "empty.txt": (b"", "no text"),
        "picture.png": (b"\x89PNG\r\n\x1a\n" + bytes(range(32)) * 9, "not a text file"),
        "german.txt": ("Der Bundestag hat über den Haushalt für das kommende Jahr abgestimmt.".encode(), "not English"),
        "menu.html": (b"<html><body><nav><a href='/'>Home</a></nav></body></html>", "no article text"),
    }
    for name, (content, _) in bad.items():
        (tmp_path / name).write_bytes(content)
    paths = [tmp_path / name for name in (*bad, "missing.txt")]
    result = score("--format", "jsonl", "-", *paths, file, stdin=PLAIN)
    assert result.returncode == 1
    assert [json.loads(line)["source"] for line in result.stdout.splitlines()] == ["-", str(file)]
    causes = [*(cause for _, cause in bad.values()), "no such file"]
    for line, path, cause in zip(result.stderr.splitlines(), paths, causes, strict=True):
        assert line.startswith(f"error: {path}: {cause}")


def test_other_encodings_give_the_same_record(file, tmp_path):
    for encoding in ("utf-16", "utf-8-sig"):
        (tmp_path / encoding).write_bytes(TEXT.encode(encoding))
    first, *others = records(file, tmp_path / "utf-16", tmp_path / "utf-8-sig")
    assert [other | {"source": str(file)} for other in others] == [first, first]


def test_a_web_page():
    body = f"{PLAIN}\n{LOADED}\nThe next meeting is in March, and it is open to the public."
    with serve_stories([Story("Courier", TITLE, body, None)]) as [feed]:
        url = feed.replace("feed.xml", "1-council-approves-the-budget.html")
        [record] = records(url)
    assert (record["url"], [s["text"] for s in record["sentences"]]) == (url, [TITLE, *body.split("\n")])


def test_an_unknown_model_is_one_line(file):
    result = score(file, "--model", "fastest")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "no model fastest" in result.stderr


def test_fast_needs_no_torch(file):
    program = "import sys; sys.modules.update(torch=None, transformers=None); from monitor.cli import main; main()"
    command = [sys.executable, "-c", program, "score", file]
    assert subprocess.run(command, capture_output=True).returncode == 0
    refused = subprocess.run([*command, "--model", "accurate"], capture_output=True, text=True)
    assert "[torch] extra" in refused.stderr


def test_a_text_scores_the_same_in_any_company(fast):
    document, other = split(TEXT), split(f"Other\n{LOADED * 40}")
    assert list(fast.score([other, document, other]))[1] == next(fast.score([document]))


def test_the_end_of_a_very_long_sentence_is_scored(fast):
    text = f"{TITLE}\n{'and the council met again, ' * 150}those vile treacherous parasites"
    [sentences] = fast.score([split(text)], balanced=True)
    assert sentences[1].spans[-1].end == len(text)


@settings(max_examples=150)
@given(any_text)
def test_spans_lie_inside_their_sentences_on_any_text(fast, body):
    for sentence in next(fast.score([split(f"Vile {body} lying {body} traitors!\n{body}")])):
        edges = [sentence.start, *(edge for span in sentence.spans for edge in (span.start, span.end)), sentence.end]
        assert edges == sorted(edges)
        assert all(span.start < span.end for span in sentence.spans)
        assert bool(sentence.spans) == sentence.flagged
