"""ERASER's data sets (DeYoung et al. 2020): annotations that point, by token, into documents."""

import io
import posixpath
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from whyword.errors import InputError
from whyword.io.layouts.joining import TokenText
from whyword.io.tables import limits
from whyword.io.tables.decoding import decode, split_lines
from whyword.io.tables.json_rows import json_lines
from whyword.io.tables.names import listed
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.records import Record, Row
from whyword.io.tables.source import Source, read_blocks

_UNKNOWN = (-1, -1)  # evidence whose place was not found


class EraserFiles:
    """One split, in a folder or an unextracted tar.gz: the one asked for, or else the only or the `usual` one."""

    def __init__(self, source: Source, split: str | None, usual: str, notices: list[str]) -> None:
        if source == "-":
            raise InputError("--format eraser needs the documents beside the annotations. Give a path, not -.")
        self._path, self._notices = Path(source), notices
        self._archive: dict[str, bytes] | None = None
        if self._path.name.lower().endswith((".jsonl", ".jsonl.gz")):
            self._path, self._split = self._path.parent, self._path.name
        elif self._path.is_dir():
            files = [*self._path.glob("*.jsonl")] or [*self._path.glob("*/*.jsonl")]
            self._split = self._choose([file.relative_to(self._path).as_posix() for file in files], split, usual)
        else:
            self._archive = _read_archive(self._path)
            self._split = self._choose([name for name in self._archive if name.endswith(".jsonl")], split, usual)
        self._root = posixpath.dirname(self._split)
        self._listed: dict[str, str] = {}
        if self._has(listing := posixpath.join(self._root, "docs.jsonl")):  # e-SNLI keeps its documents in one file
            for where, row, _ in json_lines(listing, self._lines(listing)):
                if not isinstance(row.get("document"), str):
                    raise InputError(f'{where}: expected "docid" and "document".')
                self._listed[str(row.get("docid"))] = row["document"]

    def annotations(self) -> Iterator[Row]:
        return json_lines(str(self._path / self._split), self._lines(self._split))

    def has_document(self, docid: str) -> bool:
        """Whether the data set has this document. An id that leads out of docs/ names none."""
        inside = not posixpath.isabs(docid) and ".." not in docid.replace("\\", "/").split("/")
        return docid in self._listed or (inside and self._has(posixpath.join(self._root, "docs", docid)))

    def tokens(self, where: str, docid: str) -> list[str]:
        """A document's tokens, as ERASER counts them: split at line ends and at plain spaces."""
        if not self.has_document(docid):
            raise InputError(
                f"{where}: the document {docid!r} is missing. Keep docs/ or docs.jsonl beside the annotation file."
            )
        path = posixpath.join(self._root, "docs", docid)
        lines = self._listed[docid].split("\n") if docid in self._listed else self._lines(path)
        return [token for line in lines for token in line.strip().split(" ") if token]

    def _choose(self, files: list[str], split: str | None, usual: str) -> str:
        files = sorted(file for file in files if not posixpath.basename(file).startswith((".", "docs.")))
        if not files:
            raise InputError(f"{self._path} has no train.jsonl, val.jsonl or test.jsonl. Give an ERASER data set.")
        wanted = "val" if split == "dev" else split or usual
        found = [file for file in files if Path(file).stem in (wanted, split)] or ([] if split else files)
        if len(found) != 1:
            raise InputError(f"{self._path} holds {listed(files)}. Name one of these files, or choose with --split.")
        self._notices.append(f"Read {found[0]} from {self._path}.")
        return found[0]

    def _has(self, name: str) -> bool:
        return (self._path / name).is_file() if self._archive is None else name in self._archive

    def _lines(self, name: str) -> Iterator[str]:
        shown = str(self._path / name)
        blocks = read_blocks(shown) if self._archive is None else iter([self._archive[name]])
        return split_lines(shown, decode(shown, blocks, "utf-8", self._notices))


def _read_archive(path: Path) -> dict[str, bytes]:
    content = io.BytesIO()
    for block in read_blocks(path):
        content.write(block)
        limits.check_size(str(path), content.tell(), limits.MAX_WHOLE_BYTES)
    content.seek(0)
    try:
        with tarfile.open(fileobj=content, mode="r:") as archive:
            members = [member for member in archive if member.isfile()]
            limits.check_size(str(path), sum(member.size for member in members), limits.MAX_WHOLE_BYTES)
            return {posixpath.normpath(m.name): file.read() for m in members if (file := archive.extractfile(m))}
    except tarfile.TarError as error:
        raise InputError(
            f"Cannot read {path} as a tar archive ({error}). Give an ERASER folder, its .tar.gz or a split's .jsonl."
        ) from error


def read_eraser(source: Source, wanted: ReadOptions, notices: list[str]) -> Iterator[Record]:
    """One record per annotation. The second text is a second document, or the query where queries differ."""
    files = EraserFiles(source, wanted.split, "test" if wanted.labelled is False else "train", notices)
    queries = (str(row.get("query")) for _, row, _ in files.annotations())
    first = next(queries, None)
    with_query = any(query != first for query in queries) if wanted.pairs is None else wanted.pairs
    if with_query:
        notices.append("Each document is paired with its query.")
    documents: dict[str, TokenText] = {}

    for where, row, number in files.annotations():
        annotation_id, named, evidence = _parse(where, row)
        docids = named or sorted(evidence, key=lambda docid: (not docid.endswith("premise"), docid))
        docids = _documents_of(annotation_id, docids, files)
        if len(docids) > 2:
            raise InputError(f"{where}: the annotation has {len(docids)} documents, and whyword reads one or two.")
        for docid in docids:
            if docid not in documents:
                documents[docid] = TokenText(files.tokens(where, docid))
        texts = [documents[docid].text for docid in docids]
        spans = [documents[docid].spans(where, set(evidence[docid]) - {_UNKNOWN}) for docid in docids]
        columns = {"annotation_id": annotation_id, **dict(zip(("docid", "docid_pair"), docids, strict=False))}
        query = row.get("query") or ""
        query = " ".join(map(str, query)) if isinstance(query, list) else str(query)
        if with_query and len(texts) == 1:
            texts.append(query)
        elif query:
            columns["query"] = query
        yield Record(
            text=texts[0] if len(texts) == 1 else (texts[0], texts[1]),
            label=row.get("classification"),
            rationale=spans[0] or None,
            rationale_pair=spans[1] or None if len(spans) == 2 else None,
            columns=columns,
            where=where,
            row=number,
            evidence=dict(evidence),
        )


def _parse(where: str, row: dict[str, Any]) -> tuple[str, list[str], dict[str, list[tuple[int, int]]]]:
    """An annotation's id, the documents that it names, and its token spans by document."""
    evidence: dict[str, list[tuple[int, int]]] = defaultdict(list)
    try:
        for group in row.get("evidences") or ():
            for piece in group:
                span = int(piece["start_token"]), int(piece["end_token"])
                evidence[str(piece["docid"])].append(span)
        return str(row["annotation_id"]), [str(docid) for docid in row.get("docids") or ()], evidence
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f'{where}: expected "annotation_id", and "evidences" with "docid", "start_token" and "end_token". '
            "For ordinary JSON Lines, leave out --format."
        ) from None


def _documents_of(annotation_id: str, docids: list[str], files: EraserFiles) -> list[str]:
    """Evidence need not mention every document, so fall back on the way each data set names them."""
    sides = [f"{annotation_id}_premise", f"{annotation_id}_hypothesis"]
    if all(map(files.has_document, sides)):
        return sides
    return docids or [annotation_id if files.has_document(annotation_id) else annotation_id.rsplit(":", 2)[0]]
