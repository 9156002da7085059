import numpy as np
import pytest

from benchmarks.attributions import heaviest, lime_scores, shap_scores

TEXT = " The soup, a big one,\nwas  awful! but the bread was lovely (mostly) "
WEIGHTS = {"awful!": -2.0, "lovely": 3.0}


def predict(texts):
    odds = np.exp([sum(WEIGHTS.get(word, 0) for word in text.split()) for text in texts])
    return np.column_stack((1 / (1 + odds), odds / (1 + odds)))


@pytest.fixture(params=["lime", "shap"])
def explain(request):
    pytest.importorskip(request.param, reason="needs the benchmarks extra")
    return {"lime": lime_scores, "shap": shap_scores}[request.param]


@pytest.mark.parametrize(("target", "word"), [(0, "awful!"), (1, "lovely")])
def test_the_word_that_speaks_for_the_target_scores_highest(explain, target, word):
    scores = explain(predict, TEXT, target, calls=300)
    assert len(scores) == len(TEXT.split())
    assert [TEXT[start:end] for start, end in heaviest(TEXT, scores, 0.01)] == [word]


@pytest.mark.parametrize("text", ["", "  ", "lovely", "a a", "! ? a ab a"])
def test_every_word_gets_a_score(explain, text):
    assert explain(predict, text, 1, calls=20).shape == (len(text.split()),)


def test_a_window_prefers_a_run_of_good_words_to_a_lone_better_one():
    text, scores = "a b c d e f g h i j", np.array([0, 3, 0, 0, 0, 2, 2, 2, 0, 0])
    assert heaviest(text, scores, 0.1) == [(2, 3)]
    assert heaviest(text, scores, 0.3, width=3) == [(10, 11), (12, 13), (14, 15)]
    assert heaviest("", np.zeros(0), 0.3) == []


def test_shap_recovers_the_weights_of_an_additive_model():
    pytest.importorskip("shap", reason="needs the benchmarks extra")
    assert shap_scores(predict, TEXT, 1) == pytest.approx([WEIGHTS.get(word, 0) for word in TEXT.split()], abs=1e-6)
