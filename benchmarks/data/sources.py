"""Read files from a GitHub repository at one commit, with git. Nothing else is downloaded, and nothing is run."""

import csv
import io
import os
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from whyword.errors import InputError

_FETCH = ("fetch", "--quiet", "--no-tags", "--filter=blob:none", "origin")


class Files(dict[str, bytes]):
    """Contents by path, in the order of the paths."""

    def text(self, path: str, encoding: str = "utf-8-sig", errors: str = "strict") -> str:
        return self[path].decode(encoding, errors)

    def lines(self, path: str, encoding: str = "utf-8-sig") -> list[str]:
        """Without the blank ones. Only a line feed ends a line, as some texts hold other separators."""
        return [line.rstrip("\r") for line in self.text(path, encoding).split("\n") if line.strip()]

    def table(self, path: str, errors: str = "strict") -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.text(path, errors=errors), newline="")))

    def under(self, folder: str) -> list[str]:
        return [path for path in self if path.startswith(f"{folder}/")]


@dataclass(frozen=True)
class Source:
    repository: str  # owner/name
    commit: str
    paths: tuple[str, ...]  # of files or folders

    @property
    def url(self) -> str:
        return f"https://github.com/{self.repository}"


@cache
def download(source: Source) -> Files:
    """First the commit's list of files, and then the wanted ones. Git checks each against its hash."""
    with tempfile.TemporaryDirectory() as scratch:

        def git(*arguments: str, given: Iterable[str] = ()) -> bytes:
            command, lines = ["git", f"--git-dir={scratch}", *arguments], "".join(f"{line}\n" for line in given)
            no_prompt = os.environ | {"GIT_TERMINAL_PROMPT": "0"}  # GitHub asks for a login if a repository is gone.
            try:
                return subprocess.run(
                    command, input=lines.encode(), env=no_prompt, capture_output=True, check=True
                ).stdout
            except FileNotFoundError as error:
                raise InputError("Building the data needs git. Install it, and try again.") from error
            except subprocess.CalledProcessError as error:
                reason = error.stderr.decode(errors="replace").strip().partition("\n")[0]
                raise InputError(f"Could not read {source.url} at {source.commit[:10]} ({reason}).") from error

        git("init", "--quiet", "--bare")
        git("remote", "add", "origin", source.url)
        git(*_FETCH, "--depth=1", source.commit)
        listing = git("ls-tree", "-rz", source.commit, "--", *source.paths).decode().split("\0")[:-1]
        hashes = {path: entry.split()[2] for entry, path in (line.split("\t", 1) for line in listing)}
        for wanted in source.paths:
            if not any(f"{path}/".startswith(f"{wanted}/") for path in hashes):
                raise InputError(f"{source.url} has no {wanted} at {source.commit[:10]}.")
        git("-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--stdin", given=hashes.values())
        stream, files = io.BytesIO(git("cat-file", "--batch", given=map(hashes.__getitem__, sorted(hashes)))), Files()
    for path in sorted(hashes):
        size = int(stream.readline().split()[2])
        files[path] = stream.read(size + 1)[:-1]
    return files
