"""A frozen table of word vectors for pyhighlights, made from MiniLM in place of GloVe."""

from functools import cache

import torch
from sklearn.decomposition import PCA
from transformers import AutoModel, AutoTokenizer

from .batches import sorted_batches

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 128  # pyhighlights' default
SPREAD = 0.5  # standard deviation of the entries
RESERVED = 2  # pyhighlights' ids for padding and for unknown words


@cache
def word_vectors(words: tuple[str, ...]) -> torch.Tensor:
    """MiniLM's embedding of each word alone, reduced by PCA. Shape: (RESERVED + words, WIDTH)."""
    tokenizer, encoder = AutoTokenizer.from_pretrained(MINILM), AutoModel.from_pretrained(MINILM).eval()
    embedded = torch.empty(len(words), encoder.config.hidden_size)
    with torch.no_grad():
        for batch in sorted_batches([len(ids) for ids in tokenizer(list(words))["input_ids"]], 256):
            inputs = tokenizer([words[i] for i in batch], padding=True, return_tensors="pt")
            summed = (encoder(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(1)
            embedded[batch] = torch.nn.functional.normalize(summed)
    reduced = torch.from_numpy(PCA(WIDTH, random_state=0).fit_transform(embedded.numpy()))
    return torch.cat([torch.zeros(RESERVED, WIDTH), reduced * SPREAD / reduced.std()])
