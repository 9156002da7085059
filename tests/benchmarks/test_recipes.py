"""The recipes, on a few made-up rows in each source's layout."""

import io
import json
import zipfile
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from benchmarks.data import fields, labelled, marked, restaurants
from benchmarks.data.rows import distinct, json_lines, split, tidy
from benchmarks.data.sources import Files


def files(texts):
    return Files({path: text.encode() for path, text in texts.items()})


def rows_of(splits):
    return [row for rows in splits.values() for row in rows]


def quotes(row, spans):
    return [row["text"][start:end] for start, end in spans]


def test_an_issue_keeps_its_fields_and_loses_its_addresses():
    table = 'repo,label,title,body\na/b,bug,It broke,"Ask ann@mail.io\nin /home/ann/x"\n'
    built = fields.issues(files(dict.fromkeys(fields.ISSUE_FILES.values(), table)))
    row = json.loads(built["test.jsonl"])
    assert built.keys() == {"train.jsonl", "test.jsonl"}
    assert row["text"] == f"{row['title']}\n\n{row['body']}" == "It broke\n\nAsk name@example.org\nin /home/name/x"


@given(st.text("ab \n", max_size=12), st.lists(st.tuples(st.integers(-2, 14), st.integers(-2, 14)), max_size=5))
def test_tidy_spans_mark_the_same_letters_in_as_few_pieces_as_can_be(text, spans):
    def letters(own):
        return {at for at, letter in enumerate(text) if letter.strip() and any(a <= at < b for a, b in own)}

    found = tidy(text, spans)
    assert letters(found) == letters(spans)
    assert all(text[a:b] == text[a:b].strip() != "" for a, b in found)
    assert all(text[one[1] : other[0]].strip() for one, other in pairwise(found))


@given(st.lists(st.text("aA \u2028", max_size=4), max_size=40))
def test_no_text_is_in_two_splits_and_test_keeps_its_own(texts):
    def keys(rows):
        return [" ".join(row["text"].lower().split()) for row in rows]

    before = split({"text": text} for text in texts)
    after = distinct(before)
    assert sorted(keys(rows_of(after))) == sorted(set(keys(rows_of(before))) - {""})
    assert set(keys(after["test"])) == set(keys(before["test"])) - {""}
    assert list(map(json.loads, json_lines(after)["train.jsonl"].decode().splitlines())) == after["train"]


def test_news_loses_its_broken_entities():
    given = files({"data/ag_news_csv/test.csv": '"3","AT amp;T","They don #39;t\\sell"\n'})
    assert rows_of(labelled.ag_news(given)) == [{"text": "AT &T. They don't sell", "label": "Business"}]


def test_a_word_is_evidence_when_most_workers_marked_it():
    def answer(text, marks):
        page = "".join(f"<span{' class=active' * m}>{w}</span>" for w, m in zip(text.split(), marks, strict=True))
        return f"1,{text},{page}\n"

    header = "Input.label,Input.text,Answer.html_output\n"
    answers = [answer("so very good", marks) for marks in ([1, 1, 1], [0, 1, 0], [0, 0, 1])] + [answer("alone", [1])]
    given = files({path: header + own for path, own in zip(marked.YELP_FILES, answers, strict=True)})
    assert rows_of(marked.yelp_hat(given)) == [{"text": "so very good", "label": "positive", "rationale": [[3, 12]]}]


def test_each_hallmark_gets_its_sentences():
    given = files({"labels/1.txt": "< Growth--a AND Death--b < NULL < Growth--c", "text/1.txt": "One .\nTwo .\nSix ."})
    (row,) = rows_of(marked.hoc(given))
    assert row["labels"] == ["Death", "Growth"]
    assert {name: quotes(row, own) for name, own in row["rationales"].items()} == {
        "Death": ["One ."],
        "Growth": ["One .", "Six ."],
    }


def test_an_aspects_verdict_comes_from_its_spans():
    tags = ["PRICE#POSITIVE", "SCREEN#NEUTRAL", "PRICE#NEUTRAL", "SCREEN#NEGATIVE", "PRICE#NEGATIVE"]
    review = json.dumps({"text": "a b c d e", "labels": [[2 * n, 2 * n + 1, tag] for n, tag in enumerate(tags)]})
    (row,) = rows_of(marked.visd4sa(files({"data/train.jsonl": review, "data/dev.jsonl": "", "data/test.jsonl": ""})))
    assert row["aspects"] == {"price": "conflict", "screen": "negative"}
    assert [quotes(row, own) for own in row["rationales"].values()] == [["a", "e"], ["d"]]


def test_movie_tags_become_spans_and_the_fold_gives_the_split():
    found = marked.movies(files({"movies/withRats_neg/negR_701.txt": "it is <NEG> very dull </NEG> .\n"}))
    assert (
        found["dev"] == rows_of(found) == [{"text": "it is very dull .", "label": "negative", "rationale": [[6, 15]]}]
    )


def test_an_edit_shows_the_evidence_which_stays_in_place_among_distractors_and_out_of_training():
    def review(text, group, service, stars, edit=None):
        columns = {"original_id": group, "service_aspect_majority": service, "review_majority": stars}
        return {"description": text, "is_original": edit is None, "edit_type": edit} | columns

    reviews = [
        review("Nice soup, but a rude waiter", "1", "Negative", "2"),
        review("Nice soup", "1", "unknown", "5", "service"),
        review("Stale bread!", "2", "unknown", "1"),
    ]
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for part in ("train_inclusive", "dev", "test"):
            archive.writestr(f"CEBaB-v1.1/{part}.json", json.dumps(reviews))
    found = restaurants.aspects(Files({"CEBaB-v1.1.zip": packed.getvalue()}))
    (row,) = found["test"]
    assert quotes(row, row["rationale"]) == [", but a rude waiter"]
    assert row["text"].count("Nice soup.") + row["text"].count("Stale bread!") == 3
    assert "rationale" not in found["train"][0]
