"""JSON, Parquet, workbooks, folders and standard input, and the limits on all of them."""

import datetime
import gzip
import io
import json
import subprocess
import sys
import tracemalloc

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from whyword.errors import InputError
from whyword.io.tables import limits, open_table, read_table

RECORDS = [{"text": "very good", "label": 1}, {"text": "quite bad", "label": 0}]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)
SHEET = [["text", "label"], ["very good", 1], ["quite bad", 0]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def parquet(columns):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), stream)
    return stream.getvalue()


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "export"])
@pytest.mark.parametrize(
    "content",
    [
        JSONL,
        "\ufeff" + JSONL.replace("\n", "\r\n\r\n"),
        JSONL.replace('"text": "quite', '"Text": "quite'),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"version": 1, "data": RECORDS}, indent=2),
        json.dumps({"text": {"0": "very good", "1": "quite bad"}, "label": {"0": 1, "1": 0}}, indent=2),
        json.dumps({"text": ["very good", "quite bad"], "label": [1, 0]}, indent=2),
        json.dumps({"columns": SHEET[0], "data": SHEET[1:]}, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
)
def test_forms_of_json(write, name, content):
    found = read_table(write(name, content))
    assert (found.texts, found.labels) == (["very good", "quite bad"], [1, 0])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "cut', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("3", "expected an object"),
        ('{"text": ["a", "b"], "label": 1}', "the text is a list"),
        ('{"text": "a", "label": [1, 2]}', "several values"),
    ],
    ids=range(5),
)
def test_a_bad_json_line_is_named(write, line, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        read_table(write("a.jsonl", JSONL + line))


def test_keys_may_first_appear_far_down(write):
    path = write("a.jsonl", '{"text": "a b"}\n' * 1500 + '{"text": "c d", "label": 1, "rationale": [[0, 1]], "n": 2}')
    last = read_table(path, labelled=False).records[-1]
    assert (last.label, last.rationale, last.columns) == (1, [(0, 1)], {"n": 2})


def test_parquet_keeps_types(write):
    when = pyarrow.array([1, None], pyarrow.timestamp("ns"))
    columns = {"text": ["a b", "c"], "label": [True, False], "rationale": [[[0, 1]], None], "when": when}
    found = read_table(write("a.parquet", parquet(columns)))
    assert (found.labels, found.rationales) == ([True, False], [[(0, 1)], None])
    assert found.records[0].columns == {"when": "1970-01-01 00:00:00.000000001"}


def test_workbook_cells_are_text_as_shown(write):
    rows = [
        ["Survey"],
        [],
        [None, "Text", "Label", "day"],
        [None, "007", 1, datetime.date(2024, 1, 31)],
        [None, 12, 2.5],
    ]
    found = read_table(write("a.xlsx", saved(workbook(Data=rows))))
    assert (found.texts, found.labels) == (["007", "12"], ["1", "2.5"])
    assert found.records[0].columns == {"day": "2024-01-31"}
    assert found.records[0].where.endswith("row 4")


def test_a_merged_label_belongs_to_each_of_its_rows(write):
    book = workbook(Data=[SHEET[0], ["one", "a"], ["two"], ["three", "b"]])
    book["Data"].merge_cells("B2:B3")
    assert read_table(write("a.xlsx", saved(book))).labels == ["a", "a", "b"]


def test_choosing_a_sheet(write):
    assert len(read_table(write("a.xlsx", saved(workbook(Notes=[["Read me"]], Empty=[], Data=SHEET))))) == 2
    path = write("b.xlsx", saved(workbook(Train=SHEET, Test=SHEET[:2])))
    assert len(read_table(path, sheet="test")) == len(read_table(path, sheet=2)) == 1
    for sheet in (None, "Other"):
        with pytest.raises(InputError, match="'Train', 'Test'"):
            read_table(path, sheet=sheet)


def test_a_folder_of_labels(write, tmp_path):
    write("good/1.txt", "très\nbon", "cp1252")
    write("bad/1.TXT", "mauvais", "utf-16")
    write("bad/._1.txt", b"\0\0\0")
    write("README.txt", "about")
    found = read_table(tmp_path)
    assert (found.texts, found.labels) == (["mauvais", "très\nbon"], ["bad", "good"])
    assert found.records[1].columns == {"file": "good/1.txt"}
    assert "README.txt" in found.notices[0]
    assert read_table(tmp_path / "good", labelled=False).labels == [None]


def test_stdin_is_lines_records_or_a_table(stdin):
    stdin('a,b\n\n"c\td\n[1] e\n')
    assert read_table("-", labelled=False).texts == ["a,b", "", '"c\td', "[1] e"]
    stdin(JSONL)
    assert read_table("-", labelled=False).labels == [1, 0]
    stdin("id,body\n1,hello\n")
    assert read_table("-", labelled=False, text="body").texts == ["hello"]
    for content in (gzip.compress(b"text,label\nvery good,1\nquite bad,0\n"), saved(workbook(Data=SHEET))):
        stdin(content)
        assert read_table("-").labels == ["1", "0"]


@pytest.mark.parametrize(("header", "row"), [("text,label\n", "{},a\n"), ("", '{{"text": "{}", "label": 1}}\n')])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_memory_does_not_grow_with_the_rows(write, monkeypatch, header, row, pack):
    monkeypatch.setattr("whyword.io.tables.source.BLOCK_BYTES", 1 << 14)

    def peak(rows):
        path = write("data", pack((header + row.format("word " * 100) * rows).encode()))
        tracemalloc.start()
        try:
            assert sum(1 for _ in open_table(path)) == rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(8000) < 1.3 * peak(2000)


def test_the_limit_on_a_text(write):
    assert len(read_table(write("a.csv", f"text,label\n{'a' * 1_000_000},x\n"))) == 1
    with pytest.raises(InputError, match="line 2: the text has 1,000,001 characters"):
        read_table(write("a.csv", f"text,label\n{'a' * 1_000_001},x\n"))


def test_an_endless_line_is_refused_before_its_end(stdin, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROW_CHARS", 1000)
    stream = stdin(b"a" * 10_000_000)
    with pytest.raises(InputError, match="line 1: the line has over"):
        open_table("-", labelled=False)
    assert stream.tell() < 5_000_000


def test_the_limit_on_decompressed_size(write, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_EXPANSION", 2)
    long = [f"{number} {'a' * 30_000}" for number in range(9)]
    for content in (
        gzip.compress(b"text,label\n" + b"a,b\n" * 600_000),
        saved(workbook(Data=[SHEET[0], *([text, 1] for text in long)])),
        parquet({"text": long, "label": [1] * 9}),
    ):
        with pytest.raises(InputError, match="the limit for such a file"):
            open_table(write("data", content))


def test_a_stray_cell_far_from_the_table(write):
    book = workbook(Data=SHEET)
    book["Data"]["XFD5000"] = "x"
    with pytest.raises(InputError, match="5,000 rows by 16,384 columns"):
        open_table(write("a.xlsx", saved(book)))


def test_damaged_and_missing_files(write, tmp_path):
    for content, message in [
        (gzip.compress(JSONL.encode())[:-9], "incomplete gzip"),
        (saved(workbook(Data=SHEET))[:-99], "as a workbook"),
        (parquet({"text": ["a"]})[:-9], "as Parquet"),
        (b"%PDF-1.7", "is a PDF"),
    ]:
        with pytest.raises(InputError, match=message):
            read_table(write("data", content))
    with pytest.raises(InputError, match="no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match=r"no \.txt files"):
        read_table(tmp_path)


def test_reading_csv_imports_nothing_heavy(write):
    code = (
        "import sys, whyword.io.output, whyword.io.layouts, whyword.io.tables as t; t.read_table(sys.argv[1]);"
        "print({'torch', 'sklearn', 'pandas', 'pyarrow', 'python_calamine'} & set(sys.modules))"
    )
    path = write("a.csv", "text,label\na,b\n")
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True).strip() == "set()"
