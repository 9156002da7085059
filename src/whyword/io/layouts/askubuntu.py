"""AskUbuntu's duplicate questions (Lei et al. 2016): lists of ids, and one file with the questions."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from whyword.errors import InputError
from whyword.io.tables.decoding import filled_lines
from whyword.io.tables.records import Record
from whyword.io.tables.source import Source

_QUESTION_FILES = ("text_tokenized.txt.gz", "text_tokenized.txt")


@dataclass(frozen=True)
class CandidateList:
    """One line of a list file. In the training file, `candidates` are random questions and `bm25` is None."""

    query_id: str
    similar: list[str]
    candidates: list[str]
    bm25: list[float] | None
    where: str

    @property
    def labels(self) -> list[int]:
        """1 for each candidate that is similar to the query, else 0."""
        return [int(candidate in self.similar) for candidate in self.candidates]


def read_candidate_lists(source: Source, *, encoding: str | None = None) -> list[CandidateList]:
    """The lines of train_random.txt, dev.txt or test.txt, in order. Needs no question file."""
    lists = []
    for where, line in filled_lines(source, encoding, []):
        try:
            (query,), similar, candidates, *scores = (cell.split() for cell in line.split("\t"))
            bm25 = [float(score) for score in scores[0]] if scores else None
            if len(scores) > 1 or (bm25 is not None and len(bm25) != len(candidates)):
                raise ValueError
        except ValueError:
            raise InputError(
                f"{where}: expected a query id, similar ids, candidate ids and perhaps one score per candidate, "
                "with tabs between. Give train_random.txt, dev.txt or test.txt."
            ) from None
        lists.append(CandidateList(query, similar, candidates, bm25, where))
    return lists


def read_askubuntu(
    source: Source,
    *,
    positives: int = 2,
    negatives: int = 4,
    seed: int = 0,
    encoding: str | None = None,
    notices: list[str] | None = None,
) -> Iterator[Record]:
    """Pairs of query and candidate, labelled 1 for a duplicate and grouped by query. A folder means its training file.

    A list with scores gives every candidate, in file order. The training file gives, for each query, at most
    `positives` similar questions and `negatives` random ones.
    """
    notices = [] if notices is None else notices
    if source == "-":
        raise InputError("--format askubuntu needs the question file beside the list. Give a path, not -.")
    path = Path(source) / "train_random.txt" if Path(source).is_dir() else Path(source)
    lists = read_candidate_lists(path, encoding=encoding)
    questions = _read_questions(path.parent, encoding, notices)
    if any(entry.bm25 is None for entry in lists):
        notices.append(f"Drew up to {positives} similar and {negatives} random questions for each query of {path}.")
    chance = random.Random(seed)
    for entry in lists:
        candidates = entry.candidates
        if entry.bm25 is None:
            others = [other for other in candidates if other not in entry.similar and other != entry.query_id]
            candidates = chance.sample(entry.similar, min(positives, len(entry.similar)))
            candidates += chance.sample(others, min(negatives, len(others)))
        for rank, candidate in enumerate(candidates):
            if unknown := [question for question in (entry.query_id, candidate) if question not in questions]:
                raise InputError(
                    f"{entry.where}: question {unknown[0]!r} is not in {_QUESTION_FILES[0]}. "
                    "Check that both files come from one release."
                )
            score = {} if entry.bm25 is None else {"bm25": entry.bm25[rank]}
            yield Record(
                text=(questions[entry.query_id], questions[candidate]),
                label=int(candidate in entry.similar),
                group=entry.query_id,
                columns={"query_id": entry.query_id, "candidate_id": candidate, **score},
                where=entry.where,
            )


def _read_questions(folder: Path, encoding: str | None, notices: list[str]) -> dict[str, str]:
    """Each question's title and body, by id."""
    path = next((folder / name for name in _QUESTION_FILES if (folder / name).exists()), None)
    if path is None:
        raise InputError(
            f"The questions' texts are missing: there is no {folder / _QUESTION_FILES[0]}. "
            "The lists hold only ids, so put that file beside them."
        )
    rows = (line.split("\t") for _, line in filled_lines(path, encoding, notices))
    return {cells[0].strip(): " ".join(cell.strip() for cell in cells[1:] if cell.strip()) for cells in rows}
