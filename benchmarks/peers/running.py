"""The methods, and their results on a set: from the results file, or else from a new run."""

from argparse import Namespace
from typing import NamedTuple

from benchmarks.peers.measuring import perform
from benchmarks.runs import Result, recorded, seeded
from benchmarks.sets import JOBS, SEVERAL, reference_settings


class Peer(NamedTuple):
    title: str
    module: str
    random: bool = False  # Otherwise one run stands for every seed.
    on_test: bool = False  # The test rows choose its settings, which shows how lucky the dev rows' choice was.
    sets: tuple[str, ...] | None = None  # For a slow one: those that it gets without --everywhere.


OURS, OURS_FROZEN = "whyword", "whyword-frozen"
PEERS = {
    OURS_FROZEN: Peer("whyword, `frozen`", "", sets=("ag_news", "trec", "issues")),
    "tfidf": Peer("TF-IDF", "tfidf"),
    "fasttext": Peer("fastText", "fast_text", random=True, sets=(*JOBS, *SEVERAL)),
    "encoder": Peer("Frozen encoder", "encoder", sets=(*JOBS, *SEVERAL, "clinc")),
    "fine-tuned": Peer("Fine-tuned", "fine_tuned", sets=("ag_news", "trec")),
    "setfit": Peer("SetFit", "set_fit", sets=("trec",)),
    "nli": Peer("Zero-shot NLI", "", sets=()),
    "tfidf-on-test": Peer("TF-IDF, tuned on test", "tfidf", on_test=True),
}


def results(method: str, name: str, options: Namespace) -> list[Result]:
    """One for each seed. whyword's runs are those of benchmarks.quality, so either command can use the other's."""
    if method == OURS:
        return seeded(name, reference_settings(name), options)
    peer = PEERS[method]
    left_out = peer.sets is not None and name not in peer.sets and not options.everywhere
    if left_out or method == "nli" or (method == "setfit" and name in SEVERAL):
        return []
    if method == OURS_FROZEN:
        return seeded(name, reference_settings(name) | {"encoder": "frozen"}, options)
    runs = ({"set": name, "peer": method, "seed": seed} for seed in range(options.seeds if peer.random else 1))
    return [recorded(run, options, perform, peer.module, name, run["seed"], options.data, peer.on_test) for run in runs]
