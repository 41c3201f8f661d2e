import csv
import gzip
import io
import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.files.archives import ArchiveRow, read_archive
from monitor.files.csv_rows import write_rows
from monitor.files.lines import decode
from storage.errors import BadInput

TEXT = '-Zoë said "no"; twice.\n\nThen, “yes”.'
RECORD = {"url": "https://a.test/1", "outlet": "Café", "title": "A", "published": "2024-03-08", "text": TEXT}
ROW = ArchiveRow("", "https://a.test/1", "Café", "A", TEXT, datetime(2024, 3, 8, tzinfo=UTC), (), None)


def table(*records, delimiter=","):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([records[0], *(record.values() for record in records)])
    return out.getvalue()


def dated(*dates):
    return table(*(RECORD | {"published": date} for date in dates))


@pytest.fixture
def read(tmp_path):
    """Rows without their place, and problems as their message."""

    def read(content, order=None):
        (path := tmp_path / "a").write_bytes(content.encode() if isinstance(content, str) else content)
        return [replace(r, where="") if isinstance(r, ArchiveRow) else str(r) for r in read_archive(path, order)]

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "text",
    [
        f"{json.dumps(RECORD, ensure_ascii=False)}\r\n\r\n" * 2,
        json.dumps([RECORD] * 2),
        json.dumps([RECORD] * 2, indent=2),
        json.dumps(RECORD, indent=2) * 2,
        table(RECORD, RECORD, delimiter="\t"),
        "sep=;\nMy archive\n\n" + table(RECORD, RECORD, delimiter=";").replace("url;", " URL ;") + ";;;;\n",
        table(RECORD).replace("\n\n", "\r\n\r\n") * 2,
    ],
    ids=range(7),
)
def test_archives_as_people_save_them(read, text, pack, encoding):
    assert read(pack(text.encode(encoding))) == [ROW, ROW]


def test_optional_fields(read):
    record = {"URL": ROW.url, "text": None, "authors": ["Lee, Ann", "Ek, Bo"], "section": "World"}
    assert read(json.dumps(record)) == [
        ArchiveRow("", ROW.url, "a.test", "", "", None, ("Lee, Ann", "Ek, Bo"), "World")
    ]


def test_a_huge_cell_with_a_nul(read):
    assert read(table(RECORD | {"text": "word" * 500_000 + "\0"})) == [replace(ROW, text="word" * 500_000)]


@pytest.mark.parametrize("date", ["March 8, 2024", "8-Mar-24", "08.03.2024", "45359", "45359,0", "1709856000"])
def test_date_spellings(read, date):
    assert read(dated(date)) == [ROW]


@pytest.mark.parametrize("date", ["", "NaT", "0000-00-00 00:00:00", "0001-11-30"])
def test_placeholders_are_no_date(read, date):
    assert read(dated(date)) == [replace(ROW, published=None)]


def test_the_order_of_numeric_dates_comes_from_the_option_or_the_other_rows(read):
    assert read(dated("3/8/24"), "mdy") == read(dated("8/3/24"), "dmy") == [ROW]
    assert read(dated("3/8/24", "3/25/24"))[0] == read(dated("8/3/24", "25/3/24"))[0] == ROW
    assert "'25/3/24' is not a date in the order mdy" in read(dated("25/3/24"), "mdy")[0]


@pytest.mark.parametrize("others", [(), ("3/25/24", "25/3/24")])
def test_an_order_is_never_guessed(read, others):
    first, *rest = read(dated("3/8/24", *others))
    assert "row 2: published '3/8/24'" in first
    assert "--date-order" in first
    assert [row.published.day for row in rest] == [25] * len(others)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("// note", "not valid JSON: '// note'"),
        ("7", "7 is not an object"),
        (json.dumps({"url": ROW.url}), "no field is called text"),
        (json.dumps(RECORD | {"url": "a b"}), "url is 'a b'"),
        (json.dumps(RECORD | {"title": {"x": 1}}), "title is {'x': 1}"),
        (json.dumps(RECORD | {"published": "soon"}), "published 'soon' is not a date"),
    ],
)
def test_a_bad_row_is_named_and_the_others_go_on(read, line, message):
    problem, row = read(f"{line}\n{json.dumps(RECORD)}")
    assert f"a, row 1: {message}" in problem
    assert row == ROW


def test_an_unclosed_quotation_mark_is_named(read):
    row, problem = read(table(RECORD) + 'https://a.test/2,B,B,,"Cut o')
    assert row == ROW
    assert "row 3: a quotation mark is not closed" in problem


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("url,title\n", "no column is called text"),
        ("url,text,Text\n", "two columns are called text"),
        ('[{"url": ', "not valid JSON"),
        (gzip.compress(table(RECORD).encode())[:-9], "cut off"),
        (bytes(range(256)), "not a text file"),
    ],
    ids=range(6),
)
def test_an_unreadable_file_is_refused(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadInput, match="gone: No such file"):
        list(read_archive(tmp_path / "gone"))


def test_a_real_archive_is_read_in_full(data):
    path = data / "news/articles-00.jsonl.gz"
    with gzip.open(path) as lines:
        assert [row.url for row in read_archive(path)] == [json.loads(line)["url"] for line in lines]


def test_written_text_is_never_a_formula_and_reads_back(read):
    out = io.StringIO()
    write_rows([RECORD | {"title": "=1+1", "published": ROW.published, "rate": -0.5}], [*RECORD, "rate", "none"], out)
    cells = list(csv.reader(io.StringIO(out.getvalue())))[1]
    assert cells[2:] == ["'=1+1", "2024-03-08T00:00:00+00:00", f"'{TEXT}", "-0.5", ""]
    assert read(out.getvalue()) == [replace(ROW, title="=1+1")]


def test_a_stray_byte_spoils_nothing_else():
    assert decode("It’s a £5 tax — on Zoë’s caf".encode() + b"\xe9.") == "It’s a £5 tax — on Zoë’s café."


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"], include_characters="\r\n\t")))
def test_unicode_text_is_decoded_exactly(text):
    for encoding in ("utf-8-sig", "utf-16"):
        assert decode(text.encode(encoding)) == text
    assert decode(text.encode()) == text.removeprefix("\ufeff")
