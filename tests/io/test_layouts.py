"""The benchmarks' own layouts, on small files written here and on the real ones."""

import gzip
import io
import json
import tarfile

import pytest

from whyword.errors import InputError
from whyword.io.layouts import SEMEVAL_LABELS, read_candidate_lists, write_eraser
from whyword.io.output import output_record
from whyword.io.tables import read_table

SENTENCE = 'The "big" <e1>storm</e1> caused a <e2>flood</e2>.'


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_semeval(write):
    path = write("a.txt", f'1\t"{SENTENCE}"\r\nCause-Effect(e1,e2)\r\nComment: x\r\n\r\n2\t"{SENTENCE}"\r\n')
    found = read_table(path, format="semeval", labelled=False)
    assert (found.texts, found.labels) == ([SENTENCE] * 2, ["Cause-Effect(e1,e2)", None])
    assert found.records[1].columns == {"id": "2"}


@pytest.mark.parametrize(
    ("format", "content", "options", "message"),
    [
        ("semeval", f'1\t"{SENTENCE}"\nCause\n', {}, "line 2: 'Cause' is not one of"),
        ("semeval", '1\t"no marks"\nOther\n', {}, "line 1: the sentence needs"),
        ("semeval", "text,label\n", {}, "leave out --format"),
        ("semeval", f'1\t"{SENTENCE}"\nOther\n', {"pairs": True}, "needs pairs"),
        ("semeval", "", {"text": "body"}, "fixes the columns"),
        ("beer", "0.1 0.2\tshort\n", {}, "line 1: expected five ratings"),
        ("beer", "", {"aspect": "price"}, "appearance, aroma"),
        ("beer", jsonl({"x": ["a"], "y": [1] * 5, "0": [[0, 2]]}), {}, "line 1: the token span"),
        ("beer", jsonl({"text": "a"}), {}, "as in annotations.json"),
        ("beer-single", "", {"aspect": "aroma"}, "appearance task"),
        ("askubuntu", "text,label\n", {}, "line 1: expected a query id"),
        ("askubuntu", "1\t2\t2 3\t9 8\n", {}, "text_tokenized.txt.gz"),
        ("eraser", "text,label\n", {}, "tar archive"),
    ],
)
def test_mistakes(write, format, content, options, message):
    with pytest.raises(InputError, match=message):
        read_table(write("a.txt", content), format=format, **options)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_beer_aspects_and_thresholds(write, pack):
    lines = [f"{look:.2f} {1 - look:.2f} 0.50 0.50 0.50\treview {look}\n" for look in (0.4, 0.5, 0.6, 1.0)]
    path = write("reviews", pack("".join(lines).encode()))
    found = read_table(path, format="beer")
    assert (found.texts, found.labels) == (["review 0.4", "review 0.6", "review 1.0"], [0, 1, 1])
    for aspect in ("aroma", "Smell", 1, "1"):
        assert read_table(path, format="beer", aspect=aspect).labels == [1, 0, 0]
    assert read_table(path, format="beer", regression=True).labels == [0.4, 0.5, 0.6, 1.0]
    assert read_table(path, format="beer", labelled=False).labels == [0, None, 1, 1]


def test_beer_balancing_is_seeded(write):
    path = write("train", "".join(f"{0.2 if i < 5 else 0.8} 1 1 1 1\treview {i}\n" for i in range(40)))
    first, again, other = (read_table(path, format="beer", balance=True, seed=seed) for seed in (0, 0, 1))
    assert first.labels == other.labels == [0] * 5 + [1] * 5
    assert first.texts == again.texts != other.texts


def test_beer_annotations_give_character_spans_and_are_never_balanced(write):
    row = {"x": ["deep", "gold", ".", "smells", "off"], "y": [0.8, 0.2, 1, 1, 1], "0": [[0, 2]], "1": [[3, 5]]}
    path = write("annotations.json", jsonl(row, row))
    look, smell = (read_table(path, format="beer", aspect=aspect, balance=True) for aspect in (0, 1))
    assert look.texts == ["deep gold . smells off"] * 2
    assert (look.labels, look.rationales[0]) == ([1, 1], [(0, 9)])
    assert (smell.labels, smell.rationales[0]) == ([0, 0], [(12, 22)])


def test_single_aspect_beer(write):
    reviews = [
        (0.7, "from a can . a : hazy gold , a fine head . s : pine t : bitter"),
        (0.6, "appearance : flat ( 3 ) : dull"),
        (0.9, "a : no later heading"),
        (0.9, "aroma : hops . taste : malt"),
    ]
    found = read_table(write("a", "".join(f"{r} 1 1 1 1\t{text}\n" for r, text in reviews)), format="beer-single")
    assert (found.texts, found.labels) == (["a : hazy gold , a fine head .", "appearance : flat ( 3"], [1, 0])
    assert any("Left out 2 reviews" in notice for notice in found.notices)


def test_askubuntu(write, tmp_path):
    write("text_tokenized.txt.gz", gzip.compress("".join(f"{i}\ttitle {i}\tbody\n" for i in range(30)).encode()))
    write("train_random.txt", f"0\t1 2 3 4\t0 1 {' '.join(map(str, range(5, 30)))}\n")
    found = read_table(write("dev.txt", "1\t2\t3 2\t9.5 8\n4\t\t5\t7\n"), format="askubuntu")
    assert (found.labels, found.groups) == ([0, 1, 0], ["1", "1", "4"])
    assert found.texts[0] == ("title 1 body", "title 3 body")
    assert found.records[0].columns == {"query_id": "1", "candidate_id": "3", "bm25": 9.5}

    first, again, other = (read_table(tmp_path, format="askubuntu", seed=seed) for seed in (0, 0, 1))
    assert first.labels == other.labels == [1, 1, 0, 0, 0, 0]
    assert first.texts == again.texts != other.texts
    with pytest.raises(InputError, match="line 1: question '99'"):
        read_table(write("test.txt", "1\t2\t99\t1\n"), format="askubuntu")


def annotation(name, query="Is it good?", docid="d1", spans=((1, 3),)):
    evidence = [{"docid": docid, "start_token": start, "end_token": end} for start, end in spans]
    return {"annotation_id": name, "classification": "POS", "query": query, "docids": None, "evidences": [evidence]}


@pytest.fixture
def movies(write, tmp_path):
    write("movies/docs/d1", "a  fine\n\n film\xa0noir .\n")
    write("movies/train.jsonl", jsonl(annotation("a", spans=[(1, 3), (2, 3)]), annotation("d1", spans=[])))
    write("movies/test.jsonl", jsonl(annotation("c", "Who?"), annotation("d", "Why?")))
    return tmp_path / "movies"


def test_eraser_from_a_folder_a_split_or_an_archive(movies, tmp_path):
    with tarfile.open(tmp_path / "movies.tar.gz", "w:gz") as archive:
        archive.add(movies, "./movies")
    for source in (movies, movies / "train.jsonl", tmp_path / "movies.tar.gz"):
        found = read_table(source, format="eraser")
        assert (found.texts, found.rationales) == (["a fine film_noir ."] * 2, [[(2, 16)], None])
        assert found.records[0].columns == {"annotation_id": "a", "docid": "d1", "query": "Is it good?"}
    assert read_table(movies, format="eraser", split="test").texts[1] == ("a fine film_noir .", "Why?")
    with pytest.raises(InputError, match=r"test\.jsonl.*train\.jsonl"):
        read_table(movies, format="eraser", split="val")


@pytest.mark.parametrize("docid", ["absent", "../train.jsonl"])
def test_eraser_documents_must_be_in_docs(movies, write, docid):
    with pytest.raises(InputError, match=r"line 1: the document .* is missing"):
        read_table(write("movies/val.jsonl", jsonl(annotation("a", docid=docid))), format="eraser")


def test_eraser_with_two_documents(write):
    write(
        "docs.jsonl", jsonl({"docid": "x_premise", "document": "a b"}, {"docid": "x_hypothesis", "document": "c d e"})
    )
    path = write("val.jsonl", jsonl(annotation("x", docid="x_hypothesis")))
    (record,) = read_table(path, format="eraser").records
    assert (record.text, record.rationale, record.rationale_pair) == (("a b", "c d e"), None, [(2, 5)])


def test_eraser_predictions(movies):
    record = read_table(movies, format="eraser").records[0]
    spans = [{"start": 2, "end": 11}, {"start": 12, "end": 16}]
    found = {"text": record.text, "label": 1, "score": 0.9, "rationale": spans}
    stream = io.StringIO()
    write_eraser([output_record(found | {"probabilities": {1: 0.9}, "word_scores": [0, 1, 1, 0]}, record)], stream)
    hard = [{"start_token": 1, "end_token": 3}]
    assert json.loads(stream.getvalue()) == {
        "annotation_id": "a",
        "classification": "1",
        "classification_scores": {"1": 0.9},
        "rationales": [{"docid": "d1", "hard_rationale_predictions": hard, "soft_rationale_predictions": [0, 1, 1, 0]}],
    }
    with pytest.raises(InputError, match="--format eraser"):
        write_eraser([found], stream)


def test_real_semeval(shared):
    train = read_table(shared / "semeval2010_task8/TRAIN_FILE.TXT", format="semeval")
    assert (len(train), set(train.labels)) == (8000, set(SEMEVAL_LABELS))
    assert len(read_table(shared / "semeval2010_task8/TEST_FILE_FULL.TXT", format="semeval")) == 2717


@pytest.mark.parametrize(("name", "expected"), [("dev.txt", 52.0), ("test.txt", 56.0)])
def test_real_candidate_lists_give_the_published_map(shared, name, expected):
    scores = []
    for entry in read_candidate_lists(shared / "askubuntu" / name):
        if ranks := [rank for rank, label in enumerate(entry.labels, 1) if label]:
            scores.append(sum(hits / rank for hits, rank in enumerate(ranks, 1)) / len(ranks))
    assert round(100 * sum(scores) / len(scores), 1) == expected


def test_real_eraser_spans_quote_the_evidence(shared):
    found = read_table(shared / "eraser_multirc.tar.gz", format="eraser")
    with tarfile.open(shared / "eraser_multirc.tar.gz") as archive:
        rows = [json.loads(line) for line in archive.extractfile("multirc/val.jsonl")]
    assert len(found) == 3214
    for record, row in zip(found.records, rows, strict=True):
        quotes = {record.text[0][start:end] for start, end in record.rationale}
        assert quotes == {piece["text"] for group in row["evidences"] for piece in group}
