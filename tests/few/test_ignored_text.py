"""Promise 7: no quote holds ignored text, and no score depends on what it says."""

import json
import pickle
import random
import re
import shlex
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

from whyword import InputError, RationaleClassifier, RationaleRegressor, audit, load
from whyword.selection.search import best_masks_between
from whyword.settings import Settings
from whyword.text import ignoring
from whyword.text.ignoring import Ignored

IGNORE = [
    "Equifax",
    "rude boys",
    "北京",
    re.compile(r"#\d+"),
    re.compile(r"\[\[.*?\]\]", re.S),
    re.compile(r"\Akind\Z"),
]
FOOTERS = ["Sent from my phone on 3 May", "### How was the staff?", "Ticket 12 was kind and is closed."]
FILLER = ["we", "saw", "that", "then", "today", "again", "there", "slowly", "not", "and", "it.", "so,", "room", "bed"]
LINEAR, PLAYED = {"vectors": "corpus", "encoder": "ngrams"}, {"vectors": "corpus", "steps": 2, "hidden": 8}
SHAPES = {
    "text": lambda text: text,
    "pair": lambda text: (text, f"there\n{text}"),
    "relation": lambda text: f"<e1>we</e1> saw <e2>it</e2>\n{text}",
}
LABELS = {"class": str, "number": float, "several": lambda kind: [["rude"], ["kind"]][kind]}
TASKS = {
    "text": ("text", "class", PLAYED | {"keep": 0.5, "unit": "word", "pieces": 2, "max_words": 5}),
    "sentences": ("text", "class", LINEAR | {"keep": 1.0, "unit": "sentence"}),
    "pair": ("pair", "class", LINEAR | {"keep": 0.5, "pieces": 1}),
    "relation": ("relation", "class", PLAYED | {"keep": 0.6}),
    "several": ("text", "several", LINEAR | {"keep": 0.5}),
    "number": ("text", "number", LINEAR | {"keep": 0.5}),
    "paper": ("text", "class", PLAYED | {"keep": 0.5, "preset": "paper"}),
    "frozen": ("text", "class", {"keep": 0.5, "encoder": "frozen"}),
}

INLINE = st.one_of(
    st.sampled_from(["Equifax", "EQUIFAX", "rude boys", "Rude\n boys", "北京", "#7", "#12345"]),
    st.text("ab kind.,!\n北&", max_size=12).map("[[{}]]".format),
)
LINES = st.sampled_from([*FOOTERS, "sent from my phone on 28 June 2031", "**How was the staff**"]).map("\n{}\n".format)
READ = st.sampled_from([*FILLER, "kind", "rude", "\n", "很好", "<br>"]).map(lambda word: (word, word))
AROUND = st.sampled_from(["{}", "{},", "({})", "{}."])
SWAPPED = st.builds(lambda form, *both: tuple(map(form.format, both)), AROUND, INLINE, INLINE) | st.tuples(LINES, LINES)


def rows(count, footers=FOOTERS, seed=0):
    """(texts, labels). A text is a line of its own and a footer, which `footers` may make from the label."""
    rng, labels = random.Random(seed), [row % 2 for row in range(count)]

    def text(label):
        words = rng.choices(FILLER, k=12)
        words.insert(rng.randrange(12), ["rude", "kind"][label if rng.random() < 0.8 else 1 - label])
        return f"{' '.join(words)} Equifax\n{footers(label) if callable(footers) else rng.choice(footers)}"

    return list(map(text, labels)), labels


@pytest.fixture(scope="module", params=TASKS)
def task(request, small_bert):
    shape, kind, options = TASKS[request.param]
    options = options | ({"vectors": small_bert("ignoring")} if request.param == "frozen" else {})
    estimator = RationaleRegressor if kind == "number" else RationaleClassifier
    texts, labels = rows(80)
    model = estimator(ignore=IGNORE, boilerplate="ignore", **options)
    return model.fit(list(map(SHAPES[shape], texts)), list(map(LABELS[kind], labels))), SHAPES[shape]


def scores(model, texts):
    return np.asarray(getattr(model, "predict_proba", model.predict)(texts))


def rationales(found):
    record = found.to_dict()
    return [own["rationale"] for own in record.get("decisions", [record])]


@settings(max_examples=20)
@given(parts=st.lists(READ | SWAPPED, max_size=14))
def test_ignored_text_is_never_quoted_and_changes_no_score(task, parts):
    (model, shape), parts = task, [("zebra", "zebra"), *parts]
    texts = [shape(" ".join(side)) for side in zip(*parts, strict=True)]
    one, other = model.explain(texts)
    np.testing.assert_allclose(*scores(model, texts), atol=1e-5)
    assert [[s["text"] for s in own] for own in rationales(one)] == [[s["text"] for s in o] for o in rationales(other)]

    text, ignored = " ".join(own for own, _ in parts), set()
    start = one.text.index(text)
    for own, _ in parts:
        read = own in (*FILLER, "zebra", "kind", "rude", "\n", "很好", "<br>")
        ignored |= set() if read else set(range(start, start + len(own)))
        start += len(own) + 1
    for spans in rationales(one):
        assert all(one.text[s["start"] : s["end"]] == s["text"] for s in spans)
        assert not any(ignored.intersection(range(s["start"], s["end"])) for s in spans)
        assert len(spans) <= (model.pieces or np.inf)
        assert sum(len(s["text"].replace("<br>", "").split()) for s in spans) <= (model.max_words or np.inf)
    if model.preset is None:
        np.testing.assert_allclose(
            model.verify(model.explain(texts, **closest(model))), scores(model, texts), atol=1e-5
        )


def closest(model):
    return {"all": True} if model.model_.decider.target.by_presence else {}


@given(data=st.data(), size=st.integers(1, 7), max_words=st.integers(0, 4), pieces=st.integers(0, 3))
def test_the_search_is_exact_between_barriers(data, size, max_words, pieces):
    def column(values):
        return np.array(data.draw(st.lists(values, min_size=size, max_size=size)))

    gains, opens, closes = (column(st.integers(low, 5)).astype(float) for low in (-5, 0, 0))
    barriers = column(st.booleans()) & (np.arange(size) > 0)

    def worth(mask):
        starts = mask & (barriers | ~np.append(False, mask[:-1]))
        ends = mask & ~np.append((mask & ~starts)[1:], False)
        fits = 0 < mask.sum() <= (max_words or size) and starts.sum() <= (pieces or size)
        return gains[mask].sum() - opens[starts].sum() - closes[ends].sum() if fits else -np.inf

    twice = (np.tile(own, 2) for own in (barriers, gains, opens, closes))
    found = best_masks_between(*twice, np.array([0, size, 2 * size]), max_words, pieces)
    best = max(worth(np.array(mask)) for mask in product([False, True], repeat=size))
    assert worth(found[:size]) == worth(found[size:]) == best


@pytest.mark.parametrize(
    ("entry", "text", "read"),
    [
        ("Equifax", "EQUIFAX's fault, not Equifaxes (equifax).", "fault, not Equifaxes"),
        ("AT&T café", "Call AT&amp;T <b>Caf&eacute;</b> now", "Call now"),
        ("Equifax", "one<br>Equifax<br>two", "one two"),
        ("北京", "我在北京工作", "我在 工作"),
        (re.compile("(?m)^>.*"), "No.\n> Did you pay?\nNever.", "No. Never."),
        (re.compile("acme", re.I), "ACME-42 broke", "broke"),
        (re.compile(r"\d+"), "<e1>7</e1> hit <e2>it</e2>", "<e1> </e1> hit <e2>it</e2>"),
        (re.compile(r"\w+"), "<e1>7</e1> hit <e2>it</e2>", ""),
        (re.compile("x*"), "a b", "a b"),
    ],
)
def test_what_an_entry_covers(entry, text, read):
    assert Ignored(Settings(ignore=[entry]).ignore).words([text]).of(0) == read.split()


@pytest.fixture(scope="module")
def plain():
    return RationaleClassifier(keep=1.0, ignore=IGNORE, **LINEAR).fit(*rows(120))


def test_a_text_that_is_all_ignored_goes_to_a_person_and_is_not_worth_a_label(plain):
    texts = [IGNORE[0], "Anything else"]
    marked = plain.explain(texts, spot_check=0.0)
    assert ([found.review for found in marked], plain.next_rows(texts, 2)) == ([True, False], [1])


def test_a_text_that_is_all_ignored_is_blank_and_one_of_boilerplate_is_read(plain):
    covered, blank, form = plain.explain(["Equifax #12", "", "\n".join(FOOTERS) + " Equifax"])
    assert (covered.rationale, covered.score) == ([], blank.score)
    assert [span.text for span in form.rationale] == ["\n".join(FOOTERS)]


@pytest.mark.parametrize("quote", ["kind", FOOTERS[2]])
def test_a_quote_that_looks_ignored_by_itself_is_still_read(plain, quote):
    found = plain.explain([f"Equifax {quote} Equifax"])
    assert [span.text for span in found[0].rationale] == [quote]
    assert plain.verify(found).max() == pytest.approx(found[0].score)
    assert not np.allclose(plain.verify(found), plain.verify([[]]))


def test_it_is_saved_cloned_pickled_exported_and_served(plain, tmp_path):
    from fastapi.testclient import TestClient

    from whyword.deploy.server.app import create_app

    texts, _ = rows(6, seed=1)
    plain.save(tmp_path / "saved")
    plain.export(tmp_path / "exported")
    expected = [found.to_dict() for found in plain.explain(texts)]
    for copy in (load(tmp_path / "saved"), load(tmp_path / "exported"), pickle.loads(pickle.dumps(plain))):
        assert copy.ignore == clone(copy).ignore == IGNORE
        assert [found.to_dict() for found in copy.explain(texts)] == expected
    app = create_app(load(tmp_path / "exported").model_, token=None, max_texts=9, max_bytes=9999)
    served = TestClient(app, base_url="http://localhost")
    answers = served.post("/explain", json={"texts": texts}).json()
    assert [own["rationale"] for own in answers] == [own["rationale"] for own in expected]
    assert not any(b"my phone" in file.read_bytes() for file in (tmp_path / "saved").iterdir())
    assert "Equifax" not in (tmp_path / "saved" / "README.md").read_text()
    assert not any(map(plain.model_.reader.lexicon.knows, ["equifax", "phone"]))


def test_a_saved_pattern_cannot_hang(plain, tmp_path, monkeypatch):
    def loaded(pattern):
        manifest = json.loads((tmp_path / "whyword.json").read_text())
        manifest["settings"]["ignore"] = [[pattern, 0]]
        (tmp_path / "whyword.json").write_text(json.dumps(manifest))
        return load(tmp_path)

    plain.save(tmp_path)
    monkeypatch.setattr(ignoring, "_SECONDS", 0.05)
    with pytest.raises(InputError, match="takes too long"):
        loaded("(a|aa|a?a)+$").explain(["a" * 200 + "!"])
    for pattern in ("((a{9999}){9999}){9999}", "(?x)(a{9 999}) {9 999}", "("):
        with pytest.raises(InputError, match="damaged"):
            loaded(pattern)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ignore": "Equifax"}, "give a list"),
        ({"ignore": [" "]}, "each entry is a phrase"),
        ({"ignore": [re.compile(b"a")]}, "each entry is a phrase"),
        ({"ignore": [re.compile(".+")]}, "No text has a word"),
        ({"boilerplate": "drop"}, "'auto', 'ignore' or 'keep'"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        RationaleClassifier(**options, **LINEAR).fit(*rows(40))


def leak(label):
    return f"Routed to the {['north', 'south'][label]} desk on {random.Random(label).randrange(28)} May"


def test_a_footer_that_gives_the_label_away_stops_training_early(monkeypatch):
    monkeypatch.setattr("whyword.train.job.split", None)
    with pytest.raises(InputError, match=r"(?s)Routed to the north desk.*--boilerplate ignore.*--boilerplate keep"):
        RationaleClassifier(**LINEAR).fit(*rows(200, leak))


def test_once_ignored_the_footer_may_change():
    model = RationaleClassifier(boilerplate="ignore", **LINEAR).fit(*rows(200, leak))
    same, swapped = (rows(50, footers, seed=1)[0] for footers in (leak, lambda label: leak(1 - label)))
    np.testing.assert_allclose(model.predict_proba(same), model.predict_proba(swapped))
    assert model.held_out_["boilerplate_lines"] == 2
    assert model.held_out_["boilerplate_gain"] > 0.1


@pytest.mark.parametrize("options", [{"boilerplate": "keep"}, {"background": 0}])
def test_the_lines_can_be_the_evidence(options):
    model = RationaleClassifier(**options, **LINEAR).fit(*rows(100, leak))
    assert model.score(*rows(50, leak, seed=1)) == 1


def test_the_audit_names_the_lines_that_decisions_rest_on_and_how_to_ignore_them():
    kept, ignoring = (
        RationaleClassifier(boilerplate=choice, keep=6, **LINEAR).fit(*rows(200, leak)) for choice in ("keep", "ignore")
    )
    found = audit(kept, *rows(150, leak, seed=1), quick=True)
    (reason,) = (own for own in found.reasons if own.check == "boilerplate_share")
    assert found.verdict != "sound"
    assert ("Routed to the north desk" in reason.reason, "--boilerplate ignore" in reason.advice) == (True, True)
    assert audit(ignoring, *rows(150, leak, seed=1), quick=True)["boilerplate_share"] == 0


def test_the_audit_sees_new_lines_and_identifiers_and_quotes_them_for_a_shell(plain):
    line, (texts, labels) = "- it's $(kind) " + "and rude " * 5, rows(150, [""], seed=1)
    texts = [
        f"{text}{line}\nsee " + " ".join(f"http://a.example/{n}" for n in range(9)) + f" {text[:30]}" for text in texts
    ]
    (reason,) = (own for own in audit(plain, texts, labels, quick=True).reasons if own.check == "boilerplate_share")
    words = shlex.split(reason.advice)
    assert f"--ignore={line.strip()}" in words
    assert re.search(words[words.index("--ignore-pattern") + 1], "http://a.example/1")


def test_near_copies_count_once_and_a_long_disclaimer_makes_no_copies():
    from whyword.judge.boilerplate import recurring_lines

    rng, (texts, _) = random.Random(0), rows(200, [""])
    letter, disclaimer = ("\n".join(" ".join(rng.choices(FILLER, k=30)) for _ in range(3)) for _ in range(2))
    letters = [f"{letter}\nYours, {first} {last}" for first, last in pairwise(FILLER)]
    found = recurring_lines([*texts, *letters, *(text + disclaimer for text in texts[:12]), *["Thanks"] * 20])
    assert [line.spelled for line in found] == disclaimer.splitlines()


def test_the_footer_of_a_rare_class_is_found():
    from whyword.judge.boilerplate import recurring_lines

    texts, _ = rows(900, [""])
    texts[:6] = [text + leak(0) for text in texts[:6]]
    assert not recurring_lines(texts, [row % 2 for row in range(900)])
    assert [line.texts for line in recurring_lines(texts, [row < 8 for row in range(900)])] == [6]


def test_the_command_line(cli, tmp_path):
    lines = (json.dumps({"text": text, "label": label}) for text, label in zip(*rows(200, leak), strict=True))
    (tmp_path / "rows.jsonl").write_text("\n".join(lines))
    (tmp_path / "names.txt").write_text("\ufeffbed\r\n\r\nso\r\n", "utf-8")
    train = "train", tmp_path / "rows.jsonl", "--out", tmp_path / "model", "--vectors", "corpus", "--encoder", "ngrams"
    assert cli(*train)[0] == 2
    assert "is no pattern" in cli(*train, "--ignore-pattern", "(")[2]
    assert "cannot be read" in cli(*train, "--ignore-file", tmp_path / "absent")[2]
    entries = "--ignore", "Equifax", "--ignore-pattern", r"#\d+", "--ignore-file", tmp_path / "names.txt"
    status, _, said = cli(*train, "--boilerplate", "ignore", *entries)
    assert (status, "Routed to the north desk" in said, "would add" in said) == (0, True, True)
    model = load(tmp_path / "model")
    assert model.ignore == ["Equifax", "bed", "so", re.compile(r"#\d+")]
    assert model.held_out_["baseline_accuracy"] < 0.95
