"""CSV, TSV and text files as people save them."""

import csv
import gzip
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from whyword.errors import InputError
from whyword.io.tables import open_table, read_table

ROWS = [
    ("The café was great, really lovely", "good"),
    ("Awful service; never again", "bad"),
    ('He said "wow" and we stayed', "good"),
    ("Cold soup – and a rude waiter", "bad"),
    ('"Best in town" they say', "good"),
    ("Too loud | far too slow", "bad"),
]
HEADER = ("text", "label")
quick = settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])


def table(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def pairs(path, **options):
    found = read_table(path, **options)
    return list(zip(found.texts, found.labels, strict=True))


@pytest.mark.parametrize("header", [[HEADER], [(" Text ", "LABEL")], [("Opinion", "Verdict")], [("0", "1")], []])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_separators_quoting_and_headers(write, header, separator, quoting):
    assert pairs(write("a.csv", table(header + ROWS, delimiter=separator, quoting=quoting))) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings_line_ends_and_gzip(write, encoding, end, pack):
    assert pairs(write("a.csv", pack(table([HEADER, *ROWS], lineterminator=end).encode(encoding)))) == ROWS


@pytest.mark.parametrize("header", [HEADER, ("Opinion", "Verdict")])
@pytest.mark.parametrize(
    "above", ["sep=;\n", "Survey\n", "Survey, spring;\n;\n", "Survey;spring\n\n", "Made by;Export\nPages;2\n\n", "\n\n"]
)
def test_rows_above_the_header(write, header, above):
    assert pairs(write("a.csv", above + table([header, *ROWS], delimiter=";"))) == ROWS


def test_empty_rows_and_columns_and_a_repeated_header(write):
    rows = [("", text, "", label, "") for text, label in [HEADER, *ROWS[:3], ("", ""), HEADER, *ROWS[3:]]]
    found = read_table(write("a.csv", table(rows) + "   \n,,,,\n\n"), labelled=False)
    assert [(r.text, r.label, r.columns) for r in found.records] == [(*row, {}) for row in ROWS]


def test_a_space_after_each_separator(write):
    path = write("a.csv", 'id, text, label\n1, "one, two", a\n2, three four, b\n3,"five, six", a\n')
    assert pairs(path) == [("one, two", "a"), ("three four", "b"), ("five, six", "a")]


@pytest.mark.parametrize("header", ["text\tlabel\n", ""])
def test_bare_quotes_in_tab_separated_files(write, header):
    rows = [('"It opens here', "1"), ("plain words here", "0"), ('and closes here"', "1"), ('"All quoted"', "0"), *ROWS]
    assert pairs(write("a.txt", header + "".join(f"{text}\t{label}\n" for text, label in rows))) == rows


def test_cells_stay_text(write):
    rows = [("NA", "null"), ("007", "007"), ("1e5", "7"), ("null", "NA"), (" a\x85b\u2028c ", "1e5"), ("x", "100000")]
    assert pairs(write("a.csv", table([HEADER, *rows]))) == rows


def test_a_label_that_is_also_a_column_name_is_no_header(write):
    rows = [(text, {"good": "question", "bad": "complaint"}[label]) for text, label in ROWS]
    assert pairs(write("a.csv", table(rows))) == rows


def test_a_first_row_without_label_is_no_title(write):
    found = read_table(write("a.csv", table([("Nobody labelled this one", ""), *ROWS])), labelled=False)
    assert len(found) == 7


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_prose_is_not_split_at_its_commas(write, name):
    lines = ["Well, it was fine", "No, never, not again", "Good, thanks", "Slow, but kind"]
    assert read_table(write(name, "\n".join(lines)), labelled=False).texts == lines
    assert read_table(write(name, "\n".join(["text", *lines])), labelled=False).texts == lines


def test_prose_without_spaces_is_not_split_either(write):
    lines = ["好吃,不贵", "It cost 1,000 dollars", "slow,but kind"]
    assert read_table(write("a.txt", "\n".join(lines)), labelled=False).texts == lines
    assert read_table(write("a.txt", "one two,1\nthree four,0\nfive six,1"), labelled=False).labels == ["1", "0", "1"]


def test_a_header_with_no_label_below_it(write):
    assert read_table(write("a.csv", "name,notes\nAnn,a good film\n"), labelled=False).texts == ["a good film"]


def test_a_totals_row_is_no_class(write):
    found = read_table(write("a.csv", "text,label\ngood,1\nfine,1\nbad,0\nTotal,2\n"))
    assert found.labels == ["1", "1", "0"]
    assert "totals row" in found.notices[-1]


def test_one_quoted_column(write):
    texts = ["one, two", "", 'say "hi"\nthere']
    assert read_table(write("a.csv", table([["text"], *zip(texts)])), labelled=False).texts == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\nfine,a\nnot, fine,b\n", "line 3: the row has 3 cells"),
        ("ok then,1,,\nnot ok,0,,\nfine too,1,,\nwell, no,0,\nbad day,0,,\n", "line 4: the row's cells have shifted"),
        ('text,label\n"two\nlines",a\n"never closed,b\nmore,a\n', "line 4: a cell opens with a quotation mark"),
        ("", "no rows"),
        ("text,label\n", "no rows"),
    ],
)
def test_a_broken_table_names_its_line(write, content, message):
    with pytest.raises(InputError, match=message):
        read_table(write("a.csv", content))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(write, encoding):
    path = write("a.csv", "text,label\n" + f"{'word ' * 200},a\n" * 1200 + "café,b\n", encoding)
    assert read_table(path).texts[-1] == "café"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(4))
def test_characters_survive_block_boundaries(write, monkeypatch, encoding, shift):
    monkeypatch.setattr("whyword.io.tables.source.BLOCK_BYTES", 16)
    rows = [("a" * shift + "😊字" * 20, "x"), ("é\r\nà", "y")]
    assert pairs(write("a.csv", table([HEADER, *rows]), encoding)) == rows


def test_other_encodings_need_the_option(write):
    path = write("a.csv", "text,label\nとても良いサービスでした,a\n", "shift_jis")
    assert read_table(path, encoding="shift_jis").texts == ["とても良いサービスでした"]
    for options, message in [({}, "--encoding"), ({"encoding": "utf-8"}, "line 2"), ({"encoding": "hex"}, "Unknown")]:
        with pytest.raises(InputError, match=message):
            read_table(path, **options)
    with pytest.raises(InputError, match="byte-order mark"):
        read_table(write("b.csv", "text,label\na,b\n", "utf-16-le"))


def test_long_cells_leave_the_csv_module_as_it_was(write):
    before, text = csv.field_size_limit(), "a, " * 100_000
    assert read_table(write("a.csv", table([HEADER, (text, "x")]))).texts == [text]
    assert csv.field_size_limit() == before


@quick
@given(
    st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from(',;"\n\r |')).filter(str.strip), min_size=1),
    st.sampled_from(",;|"),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_whatever_a_csv_writer_writes_comes_back(write, texts, separator, encoding):
    rows = [(text, "x") for text in texts]
    assert pairs(write("a.csv", table([HEADER, *rows], delimiter=separator), encoding)) == rows


PIECES = [*',;\t|"\n\r []{}:', "text", "label", "rationale", "1", "a b c", "\xe9", "\0", "sep=", '"text"', "null"]


@settings(quick, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["a.csv", "a.txt", "a.json"]), st.booleans())
def test_any_file_gives_records_or_an_input_error(write, pieces, name, labelled):
    try:
        places = [record.where for record in open_table(write(name, "".join(pieces)), labelled=labelled)]
    except InputError as error:
        places = [str(error)]
    assert all(name in place for place in places)


@pytest.mark.parametrize(
    ("name", "rows", "classes"),
    [
        ("sms_spam/spam.csv", 5572, 2),
        ("sms_spam/SMSSpamCollection", 5574, 2),
        ("uci_sentences/imdb_labelled.txt", 1000, 2),
        ("banking77/train.csv", 10003, 77),
    ],
)
def test_real_files(shared, name, rows, classes):
    found = read_table(shared / name)
    assert (len(found), len(set(found.labels))) == (rows, classes)


def test_real_bare_quotes_are_kept(shared):
    path = shared / "sms_spam/SMSSpamCollection"
    assert read_table(path).texts == [line.split("\t")[1] for line in path.read_text("utf-8").split("\n") if line]


def test_the_real_ragged_file_names_its_first_bad_line(shared):
    with pytest.raises(InputError, match="line 14:"):
        read_table(shared / "uci_sentences/yelp_labelled.csv")
