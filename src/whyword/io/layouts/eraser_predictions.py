"""Write the prediction file that ERASER's scorer reads."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

from whyword.errors import InputError
from whyword.io.output import write_jsonl
from whyword.report.marks import marks_of


def write_eraser(records: Iterable[Mapping[str, Any]], stream: IO[str]) -> None:
    """Write one prediction per output record of an ERASER data set.

    Where a record has them, `probabilities` ({label: p}) and `word_scores` (one per run of non-space characters;
    `word_scores_pair` for a second document) become the class scores and the soft rationale.
    """
    write_jsonl(predictions(records), stream)


def predictions(records: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    for number, record in enumerate(records, 1):
        if "annotation_id" not in record or "docid" not in record:
            raise InputError(f"Row {number} has no annotation_id and docid. Read the data with --format eraser.")
        prediction = {"annotation_id": record["annotation_id"], "classification": str(record["label"])}
        if record.get("probabilities") is not None:
            prediction["classification_scores"] = {str(label): p for label, p in record["probabilities"].items()}
        prediction["rationales"] = [_rationale(record, side) for side in ("", "_pair") if f"docid{side}" in record]
        yield prediction | marks_of(record)


def _rationale(record: Mapping[str, Any], side: str) -> dict[str, Any]:
    words = list(re.finditer(r"\S+", record[f"text{side}"]))
    starts, ends = [word.start() for word in words], [word.end() for word in words]
    hard: list[dict[str, int]] = []
    for span in record[f"rationale{side}"]:
        first, past = bisect_right(ends, span["start"]), bisect_left(starts, span["end"])
        if hard and first < hard[-1]["end_token"]:  # two quotes in one token: the scorer refuses overlaps
            hard[-1]["end_token"] = past
        else:
            hard.append({"start_token": first, "end_token": past})
    rationale = {"docid": record[f"docid{side}"], "hard_rationale_predictions": hard}
    if (scores := record.get(f"word_scores{side}")) is not None:
        if len(scores) != len(words):
            raise InputError(
                f"{record['annotation_id']}: there are {len(scores)} word scores for {len(words)} tokens. "
                "Give one score for each run of non-space characters."
            )
        rationale["soft_rationale_predictions"] = scores
    return rationale
