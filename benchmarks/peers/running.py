"""The methods, and their results on a set: from the results file, or else from a new run."""

from argparse import Namespace
from typing import NamedTuple

from benchmarks.peers.measuring import perform
from benchmarks.runs import Result, recorded, seeded
from benchmarks.sets import reference_settings


class Peer(NamedTuple):
    title: str
    module: str
    random: bool = False  # Otherwise one run stands for every seed.
    on_test: bool = False  # The test rows choose its settings, which shows how lucky the dev rows' choice was.


OURS = "whyword"
PEERS = {
    "tfidf": Peer("TF-IDF", "tfidf"),
    "fasttext": Peer("fastText", "fast_text", random=True),
    "encoder": Peer("Frozen encoder", "encoder"),
    "tfidf-on-test": Peer("TF-IDF, tuned on test", "tfidf", on_test=True),
}


def results(method: str, name: str, options: Namespace) -> list[Result]:
    """One for each seed. whyword's runs are those of benchmarks.quality, so either command can use the other's."""
    if method == OURS:
        return seeded(name, reference_settings(name), options)
    peer = PEERS[method]
    runs = ({"set": name, "peer": method, "seed": seed} for seed in range(options.seeds if peer.random else 1))
    return [recorded(run, options, perform, peer.module, name, run["seed"], options.data, peer.on_test) for run in runs]
