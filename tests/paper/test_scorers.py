import csv
import json

import pytest
from scipy.stats import ttest_ind

from whyword import Span
from whyword.io.layouts import read_candidate_lists
from whyword.judge.metrics import ranking_scores, semeval_macro_f1
from whyword.judge.study import complement


@pytest.mark.parametrize(("example", "official"), [(1, 64.09), (2, 6.35), (3, 11.11), (5, 44.44)])
def test_semeval_macro_f1_equals_the_official_scorer(shared, example, official):
    folder = shared / "semeval2010_task8" / "scorer_examples"
    key, answers = (
        dict(line.split() for line in (folder / f"{name}{example}.txt").read_text().splitlines() if line.strip())
        for name in ("answer_key", "proposed_answer")
    )
    assert round(100 * semeval_macro_f1(list(key.values()), [answers.get(item) for item in key]), 2) == official


def test_a_wrong_direction_counts_against_precision_and_recall():
    assert semeval_macro_f1(["A(e1,e2)", "A(e1,e2)", "Other"], ["A(e1,e2)", "A(e2,e1)", "Other"]) == 0.5


def test_ranking_scores_on_a_worked_case():
    relevant = [False, True, True, True, False, False]
    found = ranking_scores("aaabbc", relevant, [3, 2, 1, 1, 1, 9])
    assert found == pytest.approx({"map": ((1 / 2 + 2 / 3) / 2 + 1) / 2, "mrr": 0.75, "p_at_1": 0.5})


@pytest.mark.parametrize(("part", "published"), [("dev", 52.0), ("test", 56.0)])
def test_bm25_order_gets_its_published_map(shared, part, published):
    lists = read_candidate_lists(shared / "askubuntu" / f"{part}.txt")
    rows = [(one.query_id, c in one.similar, -rank) for one in lists for rank, c in enumerate(one.candidates)]
    assert round(100 * ranking_scores(*zip(*rows, strict=True))["map"], 1) == published


def test_a_complement_hides_each_quoted_word():
    assert (
        complement("a bad head, no lacing", [Span(2, 11, "bad head,"), Span(15, 21, "lacing")]) == "a **** **** no ****"
    )


def test_a_study_is_blind_and_its_sheets_are_scored(cli, model, unseen, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("first")
    model.save("second")
    with open("rows.csv", "w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(*unseen[:2], strict=True)])
    write = ["study", "write", "rows.csv", "first", "second", "--out", "sheet.csv", "--key", "key.json", "--rows", "20"]
    assert cli(*write)[0] == 0
    sheet = (tmp_path / "sheet.csv").read_text("utf-8-sig")
    assert not any(secret in sheet for secret in ("first", "second", "happy"))
    items, key = list(csv.DictReader(sheet.splitlines())), json.loads((tmp_path / "key.json").read_text())["items"]
    assert len({item["text"] for item in items}) == 40
    assert all("****" in item["text"] for item in items)
    assert cli(*write)[0] == 2  # The sheet and the key are never overwritten.

    right = {"first": [True] * 18 + [False] * 2, "second": [True] * 10 + [False] * 10}
    left = {name: iter(marks) for name, marks in right.items()}
    for item in items:
        entry = key[item["item"]]
        hit = next(left[entry["model"]])
        item["guess"] = (entry["label"] if hit else {"happy": "unhappy", "unhappy": "happy"}[entry["label"]]).title()
        item["unknown"] = "" if hit else "Yes"
    with open("returned.csv", "w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([items[0], *(item.values() for item in items[::-1])])
    figures = json.loads(cli("study", "score", "returned.csv", "--key", "key.json", "--json")[1])["second"]
    assert (figures["accuracy"], figures["unknown"], figures["accuracy_without_unknown"]) == (0.5, 0.5, 1)
    expected = ttest_ind(*([float(hit) for hit in marks] for marks in right.values()), equal_var=False).pvalue
    assert figures["unknown_p_value"] == pytest.approx(expected)
