"""The real jobs that have labels and no spans."""

import csv
import html
import io
import re

from benchmarks.data.rows import SPLITS, Row, Splits, distinct, one_label, several_labels, shuffled, split
from benchmarks.data.sources import Files

_PRODUCTS = {  # by how the name starts, as the Bureau has renamed some
    "Bank account": "Bank account",
    "Checking or": "Bank account",
    "Credit card": "Credit card",
    "Credit reporting": "Credit reporting",
    "Debt collection": "Debt collection",
    "Money transfer,": "Money transfer",
    "Mortgage": "Mortgage",
    "Payday loan": "Payday loan",
    "Student loan": "Student loan",
    "Vehicle loan": "Vehicle loan",
}
_TOPICS = {"1": "World", "2": "Sports", "3": "Business", "4": "Sci/Tech"}
_BROKEN_ENTITY = re.compile(r"(?: (?=#39;)|&)?(#\d+;|quot;|amp;)")  # such as "don #39;t" for "don&#39;t"


def cfpb(*samples: Files) -> Splits:
    rows = [
        one_label(text, product)
        for files in samples
        for complaint in files.table("complaints_sample.csv", errors="replace")
        for start, product in _PRODUCTS.items()
        if complaint["Product"].startswith(start) and (text := complaint["Consumer complaint narrative"])
    ]
    return distinct(split(rows, test=0.28))


def ag_news(files: Files) -> Splits:
    """All three parts come out of the source's test rows, where a backslash stands for a line end."""

    def row(topic: str, title: str, body: str) -> Row:
        text = _BROKEN_ENTITY.sub(r"&\1", f"{title}. {body}".replace("\\", " "))
        return one_label(html.unescape(text), _TOPICS[topic])

    return distinct(split(row(*cells) for cells in csv.reader(files.lines("data/ag_news_csv/test.csv"))))


def trec(files: Files) -> Splits:
    def rows(name: str) -> list[Row]:
        tagged = (line.split(" ", 1) for line in files.lines(f"data/{name}.label", "latin-1"))
        return [one_label(question, tag.partition(":")[0]) for tag, question in tagged]

    return distinct(split(rows("train_5500"), test=0) | {"test": rows("TREC_10")})


def gnad(files: Files) -> Splits:
    """Articles are cut off after word 100. All three parts come out of 10kGNAD's test rows."""
    articles = csv.reader(io.StringIO(files.text("test.csv"), newline=""), delimiter=";", quotechar="'")
    return distinct(split((one_label(" ".join(text.split()[:100]), topic) for topic, text in articles), test=0.3))


def waimai(files: Files) -> Splits:
    reviews = shuffled(files.table("datasets/waimai_10k/waimai_10k.csv"))[:5000]
    rows = (one_label(review["review"], "positive" if review["label"] == "1" else "negative") for review in reviews)
    return distinct(split(rows, test=0.3))


def goemotions(files: Files) -> Splits:
    emotions = files.lines("data/original/labels.txt")

    def rows(name: str) -> list[Row]:
        comments = csv.reader(files.lines(f"data/original/{name}.tsv"), delimiter="\t")
        return [several_labels(text, {emotions[int(n)]: [] for n in ids.split(",")}) for text, ids, _ in comments]

    return distinct({name: rows(name) for name in SPLITS})
