import json
import random
import runpy

import pytest

from benchmarks.scoring import keys, score
from whyword import Decision, Explanation, Findings, Span, read_table


def table(tmp_path, rows):
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return read_table(tmp_path / "rows.jsonl")


def test_one_label_pools_the_rows_with_human_spans_right_or_wrong(tmp_path):
    rows = [{"text": "aa bb cc dd", "label": "x", "rationale": [[1, 4]]}, {"text": "ee ff", "label": "y"}]
    found = [Explanation("aa bb cc dd", "y", 1, [Span(3, 11, "bb cc dd")]), Explanation("ee ff", "y", 1, [])]
    figures = score(table(tmp_path, rows), found)
    wanted = {"accuracy": 1 / 2, "macro_f1": 1 / 3, "precision": 1 / 3, "recall": 1 / 2, "f1": 2 / 5, "share": 1 / 2}
    assert {name: figures[name] for name in wanted} == pytest.approx(wanted)
    found[1].rationale.append(Span(0, 2, "ff"))
    with pytest.raises(ValueError, match="offsets"):
        score(table(tmp_path, rows), found)


def test_several_labels_pool_only_the_right_decisions(tmp_path):
    spans = {"room": [[0, 2]], "staff": [[3, 5]]}
    truth = table(tmp_path, [{"text": "aa bb", "aspects": {"room": "good", "staff": "bad"}, "rationales": spans}])
    found = [Findings("aa bb", [Decision("good", 1, [Span(0, 2, "aa")], aspect) for aspect in spans])]
    assert score(truth, found) == {"micro_f1": 0.5, "macro_f1": 0.5, "precision": 1, "recall": 1, "f1": 1, "share": 0.5}


@pytest.mark.parametrize("name", ["cfpb", "waimai", "tweets", "vihos", "hoc", "unfair_tos_en", "visd4sa", "goemotions"])
def test_it_agrees_with_the_reference_scorer(shared, tmp_path, name):
    rows = list(map(json.loads, (shared / name / "dev.jsonl").read_bytes().splitlines()[:150]))
    truth, chance, found = table(tmp_path, rows), random.Random(0), []

    def quotes(text):
        edges = sorted(chance.choices(range(len(text) + 1), k=2 * chance.randrange(3)))
        return [Span(a, b, text[a:b]) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]

    for text, true in zip(truth.texts, truth.labels, strict=True):
        label = true if chance.random() < 0.6 else chance.choice(truth.labels)
        decisions = [Decision(own, 1, quotes(text), aspect) for aspect, own in keys(label)]
        found.append(Explanation(text, label, 1, quotes(text)) if "label" in rows[0] else Findings(text, decisions))
    theirs = runpy.run_path(shared.parent / "score.py")["score"](rows, [own.to_dict() for own in found])
    ours = score(truth, found)
    assert {figure: ours[figure] for figure in theirs} == pytest.approx(theirs)
