"""Several labels or aspects a text, and a background: they are learned, and the promises hold for each decision."""

import itertools
import json
import random
import runpy

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from whyword import InputError, RationaleClassifier, load
from whyword.sample import hotel_findings
from whyword.text.words import split_words

QUICK = {"vectors": "corpus", "hidden": 48, "steps": 240, "batch_size": 16, "learning_rate": 0.01}
PARTS = [
    "The staff was rude.",
    "The bed was damp.",
    "Dinner was tasty",
    "not",
    "<br>",
    "服务员很友好。",
    "...",
    "\n",
    " ",
    " ",
]
TEXTS = st.lists(
    st.lists(st.sampled_from(PARTS) | st.text(max_size=6), max_size=15).map("".join), min_size=1, max_size=4
)


@pytest.fixture(scope="module")
def rows():
    return hotel_findings(900, seed=1)


def column(rows, key):
    return [row[key] for row in rows]


def complaints(row):
    return [aspect for aspect, verdict in row["aspects"].items() if verdict == "bad"]


@pytest.fixture(scope="module")
def aspects(rows):
    return RationaleClassifier(**QUICK).fit(column(rows[:700], "text"), column(rows[:700], "aspects"))


@pytest.fixture(scope="module")
def labels(rows):
    fitted = RationaleClassifier(keep=0.25, max_words=8, pieces=2, **QUICK)
    return fitted.fit(column(rows[:700], "text"), list(map(complaints, rows[:700])))


@pytest.fixture(scope="module")
def background(rows):
    classes = [row["aspects"].get("staff", "none") for row in rows[:700]]
    return RationaleClassifier(keep=5, background="None", **QUICK).fit(column(rows[:700], "text"), classes)


def test_each_aspect_is_found_with_its_own_sentence(aspects, rows):
    figures = aspects.evaluate(
        *(column(rows[700:], key) for key in ("text", "aspects")), rationales=column(rows[700:], "rationales")
    )
    assert figures["micro_f1"] > 0.9
    assert figures["f1"] > 0.9
    assert figures["complement_micro_f1"] < 0.4
    assert figures["by_class"]["staff: bad"]["count"] == sum("staff" in complaints(row) for row in rows[700:])
    (found,) = aspects.explain(["The bed was damp. We stayed for 3 nights. Our host was really kind."])
    assert [(one.aspect, one.label, [span.text for span in one.rationale]) for one in found.decisions] == [
        ("room", "bad", ["The bed was damp."]),
        ("staff", "good", ["Our host was really kind."]),
    ]


def test_the_figures_are_the_scorers(aspects, rows, shared):
    texts, truths, spans = (column(rows[700:], key) for key in ("text", "aspects", "rationales"))
    scored = runpy.run_path(shared.parent / "score.py")["score"](
        rows[700:], [f.to_dict() for f in aspects.explain(texts)]
    )
    figures, keys = (
        aspects.evaluate(texts, truths, rationales=spans),
        ("micro_f1", "macro_f1", "precision", "recall", "f1"),
    )
    assert [figures[key] for key in keys] == pytest.approx([scored[key] for key in keys])


def test_labels_are_learned_and_a_row_may_have_none(labels, rows):
    texts, truths = column(rows[700:], "text"), list(map(complaints, rows[700:]))
    figures = labels.evaluate(texts, truths)
    assert figures["micro_f1"] > 0.85
    assert figures["share"] == pytest.approx(0.25, rel=0.2)
    assert labels.score(texts, truths) == figures["accuracy"]
    assert labels.predict(["We stayed for 3 nights.", "", "The bed was damp. It has 4 floors."]) == [[], [], ["room"]]


@given(texts=TEXTS)
def test_every_score_can_be_recomputed_from_its_own_quotes(labels, texts):
    chances, names = labels.predict_proba(texts), labels.classes_.tolist()
    everything = labels.explain(texts, all=True)
    records = [json.loads(json.dumps(one.to_dict())) | {"text": "something else"} for one in everything]
    assert labels.verify(everything) == pytest.approx(chances, abs=1e-6)
    assert labels.verify(records) == pytest.approx(chances, abs=1e-6)
    for found, whole, row in zip(labels.explain(texts), everything, chances, strict=True):
        assert [one.score for one in whole.decisions] == pytest.approx(row)
        assert [(d.label, d.rationale) for d in whole.decisions if d.found] == [
            (d.label, d.rationale) for d in found.decisions
        ]
        for one in found.decisions:
            quotes = [span.text for span in one.rationale]
            again = labels.verify([quotes, {one.label: quotes}, one, found])[:, names.index(one.label)]
            assert again == pytest.approx([one.score] * 4, abs=1e-6)


@given(texts=TEXTS)
def test_quotes_are_exact_within_the_limits_and_depend_on_their_text_alone(labels, texts):
    for text, found in zip(texts, labels.explain(["word " * 50, *texts], all=True)[1:], strict=True):
        (alone,), starts = labels.explain([text], all=True), split_words([text]).starts
        for one, other in zip(found.decisions, alone.decisions, strict=True):
            assert (one.rationale, one.score) == (other.rationale, pytest.approx(other.score, abs=1e-5))
            assert all(text[span.start : span.end] == span.text for span in one.rationale)
            assert all(before.end <= after.start for before, after in itertools.pairwise(one.rationale))
            assert bool(text.strip()) <= len(one.rationale) <= 2
            assert sum(((span.start <= starts) & (starts < span.end)).sum() for span in one.rationale) <= 8
            assert one.rationale or not one.found


@given(texts=TEXTS)
def test_an_aspects_chances_are_recomputed_too(aspects, texts):
    again = aspects.verify(aspects.explain(texts, all=True))
    for ours, theirs, classes in zip(again, aspects.predict_proba(texts), aspects.classes_, strict=True):
        assert classes.tolist() == [None, "bad", "good"]
        assert ours == pytest.approx(theirs, abs=1e-6)
        assert ours.sum(axis=1) == pytest.approx(np.ones(len(texts)))


def test_the_background_gets_no_quotes_and_keep_goes_to_the_rest(background, rows):
    texts, truths = column(rows[700:], "text"), [row["aspects"].get("staff", "none") for row in rows[700:]]
    found = background.explain(texts)
    assert background.score(texts, truths) > 0.9
    assert all(bool(one.rationale) == (one.label != "none") for one in found)
    sizes = [sum(len(span.text.split()) for span in one.rationale) for one in found if one.rationale]
    assert np.mean(sizes) == pytest.approx(5, rel=0.2)
    assert all(one.rationale for one in background.explain(texts, all=True))


@given(texts=TEXTS, everything=st.booleans())
def test_a_background_models_scores_can_be_recomputed(background, texts, everything):
    found = background.explain(texts, all=everything)
    assert [one.label for one in found] == background.predict(texts).tolist()
    assert not any(one.closest for one in found if one.label != "none")
    records = json.loads(json.dumps([one.to_dict() for one in found]))
    quotes = [[span.text for span in one.rationale or one.closest] for one in found]
    for form in (found, records, quotes, [type(one).from_dict(own) for one, own in zip(found, records, strict=True)]):
        again = background.verify(form)
        assert again == pytest.approx(background.predict_proba(texts), abs=1e-6)
        assert [
            row[background.classes_.tolist().index(one.label)] for row, one in zip(again, found, strict=True)
        ] == pytest.approx([one.score for one in found], abs=1e-6)


def test_a_background_models_columns_can_be_verified(background, labels, rows):
    texts = column(rows[700:740], "text")
    batch = {"text": texts, "closest": ["mine"] * 40}
    batch |= background.explain(batch)
    assert background.verify(pa.table(batch).to_pylist()) == pytest.approx(background.predict_proba(texts), abs=1e-6)
    assert (batch["input_closest"], labels.explain(batch)["closest"]) == (["mine"] * 40, [None] * 40)


@pytest.mark.parametrize("name", ["labels", "aspects", "background"])
def test_saving_and_exporting_keep_the_answers(request, name, rows, tmp_path):
    fitted, texts = request.getfixturevalue(name), [*column(rows[700:740], "text"), ""]
    fitted.save(tmp_path / "saved")
    fitted.export(tmp_path / "exported")
    assert load(tmp_path / "saved").explain(texts) == fitted.explain(texts)
    exported = load(tmp_path / "exported")
    assert np.array(exported.predict_proba(texts)) == pytest.approx(np.array(fitted.predict_proba(texts)), abs=1e-4)
    assert list(exported.predict(texts)) == list(fitted.predict(texts))


FORMS = {
    "matrix": lambda table: table.notna().to_numpy(int),
    "sparse": lambda table: sparse.csr_matrix(table.notna().to_numpy(int)),
    "nested": lambda table: table.notna().to_numpy(int).tolist(),
    "flags": lambda table: table.notna().astype(int),
    "frame": lambda table: table,
}


@pytest.mark.parametrize("form", FORMS)
def test_the_answer_has_the_form_of_the_labels(rows, tiny, form):
    texts, table = column(rows[:120], "text"), pd.DataFrame(column(rows[:120], "aspects"))
    given = FORMS[form](table)
    fitted = RationaleClassifier(**tiny).fit(texts, given)
    answer = fitted.predict(pd.Series(texts, index=range(5, 125)))
    assert answer.shape == table.shape
    if form in ("flags", "frame"):
        assert (answer.columns.tolist(), answer.index[0]) == (table.columns.tolist(), 5)
    assert fitted.evaluate(texts, given)["micro_f1"] > 0.6
    assert fitted.score(texts, answer) == 1


def test_human_spans_steer_each_label():
    """Two words give each label equally well, and the spans say which one people mean."""
    rng = random.Random(0)
    truths = [rng.sample(["up", "down"], rng.randrange(3)) for _ in range(300)]
    keys = [[kind + label for label in own for kind in ("wanted", "other")] for own in truths]
    filled = [own + [f"filler{letter}" for letter in rng.sample("abcdefghijklmnop", 5)] for own in keys]
    texts = [" ".join(rng.sample(words, len(words))) for words in filled]
    for word in ("wanted", "other"):
        spans = [
            {label: [(text.index(word + label), text.index(word + label) + 1)] for label in own}
            for text, own in zip(texts[:40], truths, strict=False)
        ]
        fitted = RationaleClassifier(keep=1, supervise=True, **QUICK | {"steps": 64})
        found = fitted.fit(texts, truths, rationales=spans + [None] * 260).explain(texts[200:])
        assert np.mean([one.rationale[0].text == word + one.label for row in found for one in row.decisions]) > 0.9


def test_rows_for_review_are_those_where_some_decision_may_be_wrong(labels, rows):
    figures = labels.evaluate(column(rows[700:], "text"), list(map(complaints, rows[700:])), accuracy=0.9)
    assert figures["decided"] > 0.3
    assert figures["decided_accuracy"] >= 0.9


@pytest.mark.parametrize(
    ("truths", "settings", "message"),
    [
        ([["a"], "b"] * 10, {}, r"labels\[1\].*a list of labels"),
        ([["a", "b"]] * 20, {}, "same labels"),
        ([["a"], []] * 10, {"background": "a"}, "background is for one class"),
        (["a", "b"] * 10, {"background": "c"}, "none of the classes"),
        ([["a"], []] * 10, {"preset": "paper"}, "paper's encoders"),
        ([["a"], [1]] * 10, {}, "mix strings and numbers"),
    ],
)
def test_mistakes_are_named(truths, settings, message):
    with pytest.raises(InputError, match=message):
        RationaleClassifier(**settings).fit([f"text {word}" for word in "abcdefghijklmnopqrst"], truths)
