"""Build the benchmark sets from their public repositories, and state the terms of each. It needs git."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.data import FOLDER
from benchmarks.data.building import CHECKSUMS, build, differing
from benchmarks.data.catalogue import RECIPES
from whyword.errors import InputError


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.data", description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"by default, all: {', '.join(RECIPES)}")
    parser.add_argument("--data", type=Path, default=FOLDER, help="where to put them (default: %(default)s)")
    parser.add_argument("--list", action="store_true", help="only state the sources and terms")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.sets if name not in RECIPES]:
        parser.error(f"there is no set called {unknown[0]}. Choose from {', '.join(RECIPES)}")

    failed = []
    for name in options.sets or RECIPES:
        recipe = RECIPES[name]
        sources = (f"  Source: {source.url}/tree/{source.commit}" for source in recipe.sources)
        print(name, f"  Credit: {recipe.credit}", f"  Terms:  {recipe.terms}", *sources, sep="\n", flush=True)
        if not options.list:
            try:
                print(f"  {_provide(name, options.data / name)}")
            except (InputError, OSError) as error:  # One lost source should not cost the other sets.
                print(f"  {error}", file=sys.stderr)
                failed.append(name)
    if failed:
        sys.exit(f"These sets are missing or differ from the published ones: {', '.join(failed)}.")


def _provide(name: str, folder: Path) -> str:
    if not differing(folder, CHECKSUMS[name]):
        return f"Already in {folder}, with the right checksums."
    build(RECIPES[name], folder)
    if wrong := differing(folder, CHECKSUMS[name]):
        raise InputError(
            f"Built in {folder}, but with the wrong checksum for {', '.join(wrong)}, so figures may differ."
        )
    return f"Built in {folder}, with the right checksums."


if __name__ == "__main__":
    main()
