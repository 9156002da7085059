import random

import pytest

from whyword import RationaleClassifier
from whyword.report.terminal import highlighted

EVIDENCE = "The staff was rude."


def quoted(found):
    assert all(found.text[span.start : span.end] == span.text for span in found.rationale)
    return [span.text for span in found.rationale]


@pytest.mark.parametrize(("text", "label"), [("rude", "unhappy"), ("kind", "happy"), ('("Rude!!")', "unhappy")])
def test_one_word_is_its_own_rationale(model, text, label):
    (found,) = model.explain([text])
    assert (quoted(found), found.label) == ([text], label)


@pytest.mark.parametrize("text", ["", " \n\t\u00a0"])
def test_a_blank_text_gets_the_answer_for_no_evidence(model, text):
    (found,), counts = model.explain([text]), model.model_.decider.target.counts
    assert (found.rationale, found.score) == ([], pytest.approx(max(counts) / sum(counts)))
    assert model.predict_proba([text]).tolist() == model.verify([[]]).tolist()


@pytest.mark.parametrize(
    "text", ["?!...", "pad", "<unk>", "[SEP]", "|", "x" * 20_000, "\u0301", "\ud800"], ids=lambda t: ascii(t[:8])
)
def test_any_run_of_characters_is_a_word(model, text):
    (found,) = model.explain([text])
    assert quoted(found) == [text]
    assert model.verify([found]).max() == found.score != model.verify([[]]).max()


@pytest.mark.parametrize(
    "before",
    [
        "👩‍👩‍👧‍👦 🇳🇴 cafe\u0301 na\u0308ive.",
        "İSTANBUL İİİİ Straße ẞ ǅ.",
        "pad <unk> [SEP] [PAD].",
        "x" * 20_000 + ".",
        "\x1b[31m\x1b]0;title\x07\x9b2J.",
        "We stayed for 3 nights. " * 4000,
    ],
    ids=["emoji", "case", "special", "long-word", "escapes", "20000-words"],
)
def test_evidence_is_found_after(model, before):
    (found,) = model.explain([f"{before} {EVIDENCE}"])
    assert found.label == "unhappy"
    assert quoted(found)[-1].endswith("staff was rude.")
    assert not set(highlighted(found.to_dict()).plain) & set("\x1b\x07\x9b")


SCRIPTS = {
    "chinese": ("", "友好", "粗鲁", "我们 昨天 晚上 餐厅 服务员 朋友 一起 吃饭 城市 天气"),
    "japanese": ("", "親切", "失礼", "昨日 友達 レストラン 店員 東京 電車 夕食 ホテル 天気 家族"),
    "thai": ("", "อร่อย", "สกปรก", "ร้าน อาหาร เพื่อน เมือง บ้าน ถนน โรงเรียน หนังสือ ตลาด แม่"),
    "arabic": (" ", "ممتاز", "سيئ", "المطعم أمس صديق المدينة الطعام ذهبنا مساء الفندق الطقس عائلة"),
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_other_scripts_are_learned(script):
    space, good, bad, filler = SCRIPTS[script]
    rng = random.Random(0)
    keys = rng.choices([good, bad], k=300)
    texts = [space.join(rng.sample([key, *rng.sample(filler.split(), 6)], 7)) for key in keys]
    trained = RationaleClassifier(keep=1, vectors="corpus", steps=64, hidden=32).fit(texts[:240], keys[:240])
    right = [
        quoted(one) == [one.label] == [key] for one, key in zip(trained.explain(texts[240:]), keys[240:], strict=True)
    ]
    assert sum(right) >= 54


def test_a_text_of_very_many_sentences_is_read_a_part_at_a_time(model, monkeypatch):
    text, cells = "Fine. " * 300 + EVIDENCE, []
    whole = model.word_scores([text])
    monkeypatch.setattr("whyword.players.encoders._MOST_CELLS", 64)
    lstm = model.model_.decider.networks.engine.predictor.encoder.lstm
    with lstm.register_forward_hook(lambda _, inputs, __: cells.append(inputs[0][..., 0].numel())):
        parts = model.word_scores([text])
    assert max(cells) <= 64
    assert [score for *_, score in parts[0]] == pytest.approx([score for *_, score in whole[0]], abs=1e-4)
