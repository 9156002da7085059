"""MiniLM fine-tuned on the full text: the black box that LIME, SHAP and integrated gradients explain."""

import random
import time
from collections.abc import Sequence

import torch
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from .batches import shuffled_batches, sorted_batches
from .sets import BenchmarkSet, labels, texts
from .word_vectors import MINILM

BATCH = 16
LEARNING_RATE = 1e-4
WARMUP = 0.1  # share of the steps


class FineTuned(torch.nn.Module):
    """A linear head on the mean of MiniLM's states. Building one trains it for an epoch."""

    def __init__(self, data: BenchmarkSet, seed: int) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.classes = data.classes
        self.tokenizer = AutoTokenizer.from_pretrained(MINILM)
        # In bfloat16 on a CPU, plain attention trains faster and fused attention predicts faster.
        self.encoder = AutoModel.from_pretrained(MINILM, attn_implementation="eager")
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, len(self.classes))
        self.in_bfloat16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))  # slower than float32 without it
        start = time.process_time()
        self.fit(texts(data.train), torch.tensor([self.classes.index(label) for label in labels(data.train)]), seed)
        self.train_seconds = time.process_time() - start
        self.predicted = [self.classes[i] for i in self.logits(texts(data.test)).argmax(1)]

    def forward(self, embeddings: torch.Tensor, padding_mask: torch.Tensor) -> torch.Tensor:
        """Logits (texts, classes) from token embeddings (texts, tokens, width) and their mask (texts, tokens)."""
        with torch.autocast("cpu", enabled=self.in_bfloat16):
            states = self.encoder(inputs_embeds=embeddings, attention_mask=padding_mask).last_hidden_state
        return self.head((states.float() * padding_mask[..., None]).sum(1) / padding_mask.sum(1, keepdim=True))

    def embed(self, ids: torch.Tensor) -> torch.Tensor:
        return self.encoder.get_input_embeddings()(ids)

    def read(self, token_ids: Sequence[list[int]]) -> torch.Tensor:
        inputs = self.tokenizer.pad({"input_ids": list(token_ids)}, return_tensors="pt")
        return self(self.embed(inputs["input_ids"]), inputs["attention_mask"])

    def fit(self, documents: list[str], targets: torch.Tensor, seed: int) -> None:
        ids = self.tokenizer(documents)["input_ids"]
        batches = shuffled_batches([len(row) for row in ids], BATCH, random.Random(seed))
        optimizer = torch.optim.AdamW(self.parameters(), lr=LEARNING_RATE, fused=True)
        schedule = get_linear_schedule_with_warmup(optimizer, round(WARMUP * len(batches)), len(batches))
        self.train()
        for batch in batches:
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(self.read([ids[i] for i in batch]), targets[batch]).backward()
            torch.nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimizer.step()
            schedule.step()
        self.eval().requires_grad_(False)
        self.encoder.set_attn_implementation("sdpa")
        for module in self.encoder.modules():  # spares autocast a copy of the weights in each call
            if self.in_bfloat16 and isinstance(module, torch.nn.Linear):
                module.bfloat16()

    @torch.no_grad()
    def logits(self, documents: Sequence[str]) -> torch.Tensor:
        ids = self.tokenizer([str(text) for text in documents])["input_ids"]
        logits = torch.empty(len(ids), len(self.classes))
        for batch in sorted_batches([len(row) for row in ids], BATCH):
            logits[batch] = self.read([ids[i] for i in batch])
        return logits
