"""`review`, and its files."""

import csv
import io
import json
from contextlib import closing
from dataclasses import replace

import pytest

from consumers.detector.sentences import split
from monitor.files.csv_rows import read_rows
from monitor.services import open_services
from monitor.settings import load
from storage.errors import BadInput
from tests.reviewed import is_loaded, publish, stories, story, truth


@pytest.fixture
def told():
    odd = replace(story(9, sentences=2), title="=Café\u2028«shuts»", body='-1, "it said";\nand left.')
    with open_services(load()) as services, closing(services.database):
        return publish(services.database, [*stories(2), odd])


@pytest.fixture
def rows(cli, told):
    drawn = list(csv.DictReader(io.StringIO(cli("review", "sample", "--format", "csv").stdout, newline="")))
    return [row | {"label": is_loaded(row["text"])} for row in drawn]


def saved(path, rows, columns=("id", "text", "label"), encoding="utf-8", above="", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(above)
        csv.writer(file, **dialect).writerows([columns, *([row.get(name.lower()) for name in columns] for row in rows)])
    return path


def test_a_sample_has_the_context_and_nothing_that_could_sway(cli, told):
    printed = cli("review", "sample", "--size", 42, "--format", "csv").stdout
    assert cli("review", "show", "--format", "csv").stdout == printed and "Courier" not in printed
    drawn = {row["text"]: row for row in csv.DictReader(io.StringIO(printed))}
    title, first, second, *_ = told[0].text.split("\n\n")
    assert drawn[second] == {"id": drawn[second]["id"], "title": title, "preceding": first, "text": second, "label": ""}
    assert "'=Café «shuts»" in drawn and all(row["id"].isalpha() for row in drawn.values())


@pytest.mark.parametrize(
    ("words", "how"),
    [
        (("0", "1"), {}),
        (("No", " YES"), {"delimiter": ";", "encoding": "cp1252", "above": "My labels;;\r\n;;\r\n"}),
        (("FALSE", "TRUE"), {"delimiter": "\t", "encoding": "utf-16", "columns": ("Label", "Notes", "ID")}),
        (("0.0", "1.0"), {"encoding": "utf-8-sig"}),
    ],
)
def test_labels_come_back_however_they_were_saved_and_only_once(cli, told, rows, tmp_path, words, how):
    filled = [row | {"id": row["id"].upper(), "label": words[row["label"]]} for row in reversed(rows)]
    file = saved(tmp_path / "a.csv", [*filled, {}], **how)
    assert "42 new" in cli("review", "import", file).stderr
    assert "0 new, 0 changed, 42 as before" in cli("review", "import", file).stderr
    cli("review", "import", saved(file, [row | {"label": ""} for row in rows]))
    [row] = cli.json("report")
    assert (row["labels"], row["corrected_rate"]) == (42, pytest.approx(truth(told)))
    assert f"{truth(told):.1%}" in cli("report").stdout.partition("Corrected")[2]


def test_every_bad_row_is_named_and_nothing_is_imported(cli, rows, tmp_path):
    first, second = (next(row for row in rows if row["label"] == label) for label in (True, False))
    bad = [first | {"id": "1E5"}, first | {"label": "maybe"}, first | {"label": 0}, first | {"text": second["text"]}]
    said = cli("review", "import", saved(tmp_path / "a.csv", rows + bad), code=1).stderr.splitlines()
    causes = (
        "row 44: no sample",
        "row 45: the label 'maybe'",
        "row 46: an earlier row",
        "row 47: this text",
        "Nothing",
    )
    assert all(cause in line for cause, line in zip(causes, said, strict=True))
    assert [(one["size"], one["labelled"]) for one in cli.json("review", "list")] == [(42, 0)]


def test_an_export_has_the_majority_label_on_the_line_that_training_reads(cli, rows, tmp_path):
    cli("review", "import", saved(tmp_path / "a.csv", rows))
    contrary = [row | {"label": not row["label"]} for row in rows if row["text"].startswith("Clerk")][:2]
    cli("review", "import", saved(tmp_path / "a.csv", contrary), "--reviewer", "Second")
    cli("review", "import", saved(tmp_path / "a.csv", contrary[:1]), "--reviewer", "third")
    assert "reviewer and second agree on 0% of 2 sentences" in cli("review", "list").stdout
    folder = tmp_path / "out"
    assert "Left out 1 sentence" in cli("review", "export", folder).stderr
    found = {}
    for path in folder.glob("article*.txt"):
        text = path.read_bytes().decode()
        lines = [text[start:end] for start, end in split(text, lines=True).sentences]
        for line, label in map(str.split, path.with_suffix(".sentences.tsv").read_text().splitlines()):
            found[lines[int(line)]] = {"1": True, "0": False}[label]
    assert found == {row["text"].lstrip("'"): row["label"] for row in rows + contrary if row["id"] != contrary[1]["id"]}
    assert int(json.loads((folder / "export.json").read_text())["id"], 16)
    with pytest.raises(BadInput, match="isn't empty"):
        cli("review", "export", folder)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("review sample --size 0", "1 to 20,000"),
        ("review sample --outlet Nobody", "nothing to draw from"),
        ("review sample --technique Doubt", "which technique"),
        ("review show", "no sample yet"),
        ("report --sample 7", "no sample 7"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(cli, told, arguments, cause):
    with pytest.raises(BadInput, match=cause):
        cli(*arguments.split())


def test_tab_separated_cells_may_be_unquoted():
    lines = ["id\ttext\tlabel\n", 'a\t"No," he said.\t1\n', 'b\t"It goes on\t0\n', 'c\t"Two\n', 'lines"\t1\n']
    read = read_rows(lines, "a.tsv", dict.fromkeys(("id", "text", "label"), ()), ["id"])
    assert [row.cells["text"] for row in read] == ['"No," he said.', '"It goes on', "Two\nlines"]
