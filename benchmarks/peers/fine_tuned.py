"""The encoder with a linear layer on its mean state, all of it trained. It reads the start of each text."""

import time
from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional
from transformers import get_linear_schedule_with_warmup

from benchmarks.peers.encoder import ENGLISH, Encoder
from benchmarks.peers.questions import Candidate, Questions
from whyword.arrays import Array
from whyword.text.downloads import model_folder
from whyword.text.networks import load_transformer
from whyword.text.precision import has_bfloat16
from whyword.text.pretrained import plain_tokenizer

PASSES, RATE, ROWS, LONGEST = 3, 1e-4, 32, 192  # The last layer's rate is ten times as high. LONGEST is in tokens.


def candidates(
    questions: Questions, texts: list[str], truth: Array, dev: list[str], seed: int, encoder: Encoder = ENGLISH
) -> Iterator[Candidate]:
    started, rng, half = time.process_time(), np.random.default_rng(seed), has_bfloat16(torch.device("cpu"))
    torch.manual_seed(seed)
    folder = model_folder(encoder.name, instead="Leave the fine-tuned encoder out of --methods.")
    network, tokenizer = load_transformer(folder).train(), plain_tokenizer(folder / "tokenizer.json")
    head = torch.nn.Linear(network.config.hidden_size, len(questions.columns))
    tokenizer.enable_truncation(LONGEST)
    tokenizer.enable_padding(pad_to_multiple_of=4)

    def batches(texts: list[str], order: Array) -> list[Array]:
        """Of like length, as padding costs as much as text."""
        order = order[np.argsort([len(texts[row]) for row in order], kind="stable")]
        return np.array_split(order, -(-len(order) // ROWS))

    def logits(texts: list[str]) -> torch.Tensor:
        found = tokenizer.encode_batch([encoder.prefix + text for text in texts])
        ids, attended = torch.tensor([own.ids for own in found]), torch.tensor([own.attention_mask for own in found])
        with torch.autocast("cpu", torch.bfloat16, enabled=half and network.training):
            states = network(ids, attended).last_hidden_state
        return head((states.float() * attended[..., None]).sum(dim=1) / attended.sum(dim=1, keepdim=True))

    steps = []
    for _ in range(PASSES):
        pools = np.array_split(rng.permutation(len(texts)), -(-len(texts) // (50 * ROWS)))
        mixed = [rows for pool in pools for rows in batches(texts, pool)]
        steps += [mixed[place] for place in rng.permutation(len(mixed))]
    groups = [{"params": network.parameters()}, {"params": head.parameters(), "lr": 10 * RATE}]
    optimiser = torch.optim.AdamW(groups, RATE, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(steps) // 10, len(steps))
    for rows in steps:
        given, wanted = logits([texts[row] for row in rows]), torch.tensor(truth[rows]).float()
        torch.stack(
            [functional.cross_entropy(given[:, own], wanted[:, own]) for own in questions.slices]
        ).sum().backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    network.eval().to(torch.bfloat16 if half else torch.float32)

    @torch.inference_mode()
    def scores(texts: list[str]) -> Array:
        found = np.zeros((len(texts), len(questions.columns)))
        for rows in batches(texts, np.arange(len(texts))):
            found[rows] = logits([texts[row] for row in rows]).numpy()
        return found

    yield Candidate(encoder.name, time.process_time() - started, scores, None, scores(dev))
