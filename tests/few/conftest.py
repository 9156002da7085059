import random

import pytest
import torch
from tokenizers import BertWordPieceTokenizer

TOPICS = {
    "sport": "football tennis referee goalkeeper marathon stadium coach striker cricket rugby hockey penalty "
    "tournament medal sprinter baseball umpire playoff golfer cyclist",
    "food": "bread soup cheese onion recipe butter oven pasta salad sauce pancake garlic kitchen dessert lemon "
    "noodles bakery vinegar steak pepper",
    "money": "bank loan shares interest mortgage budget tax profit investor currency debt pension salary "
    "inflation dividend savings credit invoice stocks revenue",
}
FORMS = ["We talked about the {} and the {}.", "Nobody mentioned {} or {} again.", "I read about {} and {} today."]


@pytest.fixture(scope="session")
def topics():
    """`rows(count, half)` gives (texts, labels). The two halves share no topic word."""

    def rows(count, half, seed=0):
        rng = random.Random(seed)
        labels = [list(TOPICS)[row % 3] for row in range(count)]
        words = (rng.sample(TOPICS[label].split()[half::2], 2) for label in labels)
        return [rng.choice(FORMS).format(*own) for own in words], labels

    return rows


@pytest.fixture(scope="session")
def small_bert(reviews, tmp_path_factory):
    """`make(name, classes)` saves a small random encoder, with a head if it has classes, and gives its folder."""
    from transformers import BertConfig, BertForSequenceClassification, BertModel

    def make(name, classes=()):
        folder = tmp_path_factory.mktemp("bert") / name
        folder.mkdir()
        tokenizer = BertWordPieceTokenizer()
        tokenizer.train_from_iterator([*reviews[0], "query:"] * 2, vocab_size=500, show_progress=False)
        tokenizer.save_model(str(folder))
        if not classes:
            BertWordPieceTokenizer(str(folder / "vocab.txt")).save(str(folder / "tokenizer.json"))
        sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
        named = {"id2label": dict(enumerate(classes)), "initializer_range": 0.5} if classes else {}
        named |= {"label2id": {name: code for code, name in enumerate(classes)}} if classes else {}
        config = BertConfig(vocab_size=500, max_position_embeddings=128, **sizes, **named)
        with torch.random.fork_rng():
            torch.manual_seed(0)
            (BertForSequenceClassification if classes else BertModel)(config).save_pretrained(folder)
        return folder

    return make
