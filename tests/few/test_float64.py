"""Training and loading work whatever torch's default type is."""

import pytest
import torch

from whyword import RationaleClassifier, load


@pytest.mark.parametrize("kind", ["builtin", "lstm", "vectors", "frozen", "fine-tuned"])
def test_training_works_under_float64(reviews, small_bert, tiny, tmp_path, kind):
    bert = None if kind in ("builtin", "lstm") else small_bert(f"float64-{kind}")
    settings = {
        "vectors": {"vectors": bert, "encoder": "builtin"},
        "frozen": {"vectors": bert, "encoder": "frozen"},
        "fine-tuned": {"encoder": bert},
    }.get(kind, {"encoder": kind})
    texts, labels = reviews[0][:40], reviews[1][:40]
    torch.set_default_dtype(torch.float64)
    try:
        model = RationaleClassifier(**tiny | settings).fit(texts, labels)
        model.save(tmp_path / "model")
        again = load(tmp_path / "model").predict_proba(texts[:5])
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
    assert again == pytest.approx(model.predict_proba(texts[:5]), abs=1e-6)
