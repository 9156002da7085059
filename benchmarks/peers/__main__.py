"""The headline table: whyword beside its peers, on real jobs."""

from collections.abc import Sequence
from importlib.util import find_spec

from benchmarks.peers import zero_shot
from benchmarks.peers.running import OURS, PEERS, results
from benchmarks.peers.table import print_headline
from benchmarks.runs import arguments, forget
from benchmarks.sets import JOBS, KEEP, MESSY, SEVERAL, require

METHODS = [OURS, *PEERS]
USUAL = [OURS, *(name for name, peer in PEERS.items() if not peer.on_test)]
REAL_JOBS = [*JOBS, *MESSY, "clinc", *SEVERAL]
SETS = [*REAL_JOBS, *(name for name in KEEP if name not in REAL_JOBS)]


def main(given: Sequence[str] | None = None) -> None:
    parser = arguments(__doc__, seeds=3)
    parser.prog = "python -m benchmarks.peers"
    parser.add_argument("--sets", nargs="+", choices=SETS, default=REAL_JOBS, metavar="SET", help=", ".join(SETS))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=USUAL)
    parser.add_argument(
        "--again", nargs="+", choices=METHODS, default=[], help="first forget these methods' runs on the chosen sets"
    )
    parser.add_argument("--everywhere", action="store_true", help="run the slow peers on all the chosen sets")
    options = parser.parse_args(given)
    if min(options.seeds, options.threads) < 1:
        parser.error("--seeds and --threads must be 1 or more")
    for name in ("fasttext", "setfit"):
        if name in options.methods and not find_spec(name):
            parser.error(f"{name} is not installed. Run pip install {name}, or leave it out of --methods")
    for name in options.sets:
        require(options.data, name)
    if options.again:
        forget(options.results, lambda run: run["set"] in options.sets and run.get("peer", OURS) in options.again)
    methods = [method for method in METHODS if method in options.methods]
    print_headline({name: {method: results(method, name, options) for method in methods} for name in options.sets})
    if "nli" in methods:
        print_headline({name: zero_shot.results(name, options) for name in options.sets if name in zero_shot.SETS})


if __name__ == "__main__":
    main()
