"""The sets in which people marked the evidence."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from benchmarks.data.rows import (
    SPLITS,
    Row,
    Spans,
    Splits,
    distinct,
    joined,
    one_label,
    rationales,
    several_labels,
    shuffled,
    split,
)
from benchmarks.data.sources import Files

YELP_FILES = tuple(f"raw_data/ham_part{part}.csv" for part in ("1(50words)", "6(100words)", "7", "8(200words)"))
VIHOS_FILES = {
    "train": "data/Span_Extraction_based_version/train.csv",
    "dev": "data/Span_Extraction_based_version/dev.csv",
    "test": "data/Test_data/test.csv",
}
PASSAGE_WORDS = 120
_CLAUSES = {
    "a": "arbitration",
    "ch": "unilateral change",
    "cr": "content removal",
    "j": "jurisdiction",
    "law": "choice of law",
    "ltd": "limitation of liability",
    "pinc": "privacy included",
    "ter": "unilateral termination",
    "use": "contract by using",
}
_UNFAIR = re.compile(r"([a-z]+)[23]")  # A tag ends in 1 for a fair clause.


def yelp_hat(files: Files) -> Splits:
    """The reviews that several workers marked, with the words that most of them chose."""
    workers: defaultdict[tuple[str, str], list[list[tuple[int, int]]]] = defaultdict(list)
    for answer in (answer for path in YELP_FILES for answer in files.table(path)):
        words = [word.span() for word in re.finditer(r"\S+", answer["Input.text"])]
        styles = re.findall(r"<span([^>]*)>[^<]+</span>", answer["Answer.html_output"])
        if len(styles) == len(words):
            chosen = [word for word, style in zip(words, styles, strict=True) if "active" in style]
            workers[answer["Input.text"], answer["Input.label"]].append(chosen)
    rows = []
    for (text, label), choices in workers.items():
        votes = Counter(word for chosen in choices for word in chosen)
        agreed = [word for word, count in votes.items() if 2 * count > len(choices)]
        if len(choices) > 1:
            rows.append(one_label(text, "positive" if label == "1" else "negative", agreed))
    return distinct(split(rows))


def vihos(files: Files) -> Splits:
    def row(comment: dict[str, str]) -> Row:
        spans = [(place, place + 1) for place in json.loads(comment["index_spans"])]
        return one_label(comment["content"], "offensive" if spans else "clean", spans)

    return distinct({name: list(map(row, files.table(path))) for name, path in VIHOS_FILES.items()})


def hoc(files: Files) -> Splits:
    """A label file has "<" before each sentence's tags, which are joined by AND and give the hallmark first."""

    def row(path: str) -> Row:
        tags = files.text(path.replace("text/", "labels/")).split("<")[1:]
        hallmarks = [{tag.partition("--")[0].strip() for tag in own.split("AND")} - {"", "NULL"} for own in tags]
        return _passage(list(zip(files.lines(path), hallmarks, strict=True)))

    return distinct(split(map(row, files.under("text"))))


def unfair_tos_en(files: Files) -> Splits:
    """Passages of whole sentences, in the makers' fold 0. A contract never crosses a split."""

    def passages(contract: str) -> Iterator[Row]:
        sentences = files.text(f"corpus/sentences/en/original/{contract}").rstrip("\n").split("\n")
        tags = files.text(f"corpus/tags/en/original/{contract}").split("\n")
        run: list[tuple[str, list[str]]] = []
        for number, (sentence, own) in enumerate(zip(sentences, tags[: len(sentences)], strict=True), 1):
            run.append((sentence, [_CLAUSES[kind] for kind in _UNFAIR.findall(own)]))
            if sum(len(text.split()) for text, _ in run) >= PASSAGE_WORDS or number == len(sentences):
                yield _passage(run)
                run = []

    train, test = (files.lines(f"corpus/lists/LIST_{name}_0.txt") for name in ("TRAIN", "TEST"))
    contracts = split(train, dev=0.125, test=0) | {"test": test}
    return distinct({name: [row for one in own for row in passages(one)] for name, own in contracts.items()})


def visd4sa(files: Files) -> Splits:
    """A neutral span counts only where its aspect has no other. Praise and blame together are a conflict."""

    def row(review: Row) -> Row:
        opinions: defaultdict[str, defaultdict[str, Spans]] = defaultdict(lambda: defaultdict(list))
        for start, end, tag in review["labels"]:
            aspect, polarity = tag.lower().split("#")
            opinions[aspect][polarity].append([start, end])
        verdicts, spans = {}, {}
        for aspect, own in sorted(opinions.items()):
            polarities = [polarity for polarity in own if polarity != "neutral"] or ["neutral"]
            verdicts[aspect] = "conflict" if len(polarities) > 1 else polarities[0]
            spans[aspect] = [span for polarity in polarities for span in own[polarity]]
        return {"text": review["text"], "aspects": verdicts, "rationales": rationales(review["text"], spans)}

    return distinct({name: [row(json.loads(line)) for line in files.lines(f"data/{name}.jsonl")] for name in SPLITS})


def tweets(files: Files) -> Splits:
    rows = []
    for tweet in files.table("train.csv"):
        text, label, quote = tweet["text"], tweet["sentiment"], tweet["selected_text"].strip()
        if label != "neutral" and quote and quote in text:
            rows.append(one_label(text, label, [(text.index(quote), text.index(quote) + len(quote))]))
    rows = shuffled(rows)
    return {"train": rows[3500:], "dev": rows[2000:3500], "test": rows[:2000]}


def movies(files: Files) -> Splits:
    """A file's number gives its fold, and tags such as <POS> and </POS> stand around the evidence."""
    splits: Splits = {name: [] for name in SPLITS}
    for label in ("negative", "positive"):
        for path in files.under(f"movies/withRats_{label[:3]}"):
            words, marks, inside = [], [], False
            for token in files.text(path, "latin-1").split():
                if re.fullmatch(r"</?(NEG|POS)>", token):
                    inside = "/" not in token
                else:
                    words.append(token)
                    marks.append(inside)
            text, places = joined(words)
            spans = [place for place, marked in zip(places, marks, strict=True) if marked]
            fold = int(PurePosixPath(path).stem[-3:]) // 100
            splits[{7: "dev", 8: "test"}.get(fold, "train")].append(one_label(text, label, spans))
    return {name: shuffled(rows) for name, rows in splits.items()}


def _passage(sentences: Sequence[tuple[str, Iterable[str]]]) -> Row:
    """Each sentence is the evidence for its labels."""
    text, places = joined([sentence.strip() for sentence, _ in sentences])
    spans: defaultdict[str, Spans] = defaultdict(list)
    for (_, labels), place in zip(sentences, places, strict=True):
        for label in labels:
            spans[label].append(place)
    return several_labels(text, spans)
