"""ERASER's data sets (DeYoung et al. 2020): annotations that point, by token, into documents."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from whyword.errors import InputError
from whyword.io.layouts.eraser_files import EraserFiles
from whyword.io.layouts.joining import TokenText
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.records import Record
from whyword.io.tables.source import Source

_UNKNOWN = (-1, -1)  # evidence whose place was not found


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
