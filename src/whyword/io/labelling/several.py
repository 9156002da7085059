"""Settle the job that a column of labels sets, for files and for `fit` alike. What is not plain is refused."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import Any

from whyword.io.labelling.label_cells import LabelCells, Unclear
from whyword.io.tables.labels import BLANK, NULLS, label_key
from whyword.io.tables.names import counted, listed, plain_name
from whyword.io.tables.read_options import ReadOptions

_SEPARATORS = "#|;\n"  # which are seldom part of a label


def read_labels(
    cells: LabelCells, places: Sequence[str], column: str, wanted: ReadOptions, notices: list[str]
) -> tuple[list[Any], bool]:
    """Each row's label or None, and whether a row may have several."""
    if cells.doubt:
        raise Unclear(*cells.doubt)
    labels = list(map(cells.read, places, cells.cells))
    if cells.unanswered:
        notices.append(
            f"Labels that are left unanswered count as 0, in {counted(len(cells.unanswered), 'row')} (first at "
            f"{cells.unanswered[0]}). Fill them in if that is wrong. For aspects, write the classes as words."
        )
    _refuse_mixed(labels, places, wanted)
    several = has_several(labels, column, wanted, notices)
    if several and wanted.blank is None and BLANK in labels:
        _check_blanks(labels, places, notices)
    if wanted.label_separator and several:
        _note_inseparable([label for label in labels if isinstance(label, list)], notices)
    none = dict if wanted.by_aspect or any(isinstance(label, dict) for label in labels) else list
    blanks = {None: [BLANK], "none": [BLANK, None], "unlabelled": []}[wanted.blank]
    empty: list[Any] = [[], *blanks] if several else []
    return [none() if label in empty else None if label in (BLANK, []) else label for label in labels], several


def has_several(labels: list[Any], column: str, wanted: ReadOptions, notices: list[str]) -> bool:
    """One label in every row is a job of one label, in whatever form it is written."""
    if wanted.several is not None or wanted.regression:
        return bool(wanted.several)
    if wanted.blank == "none" or any(map(_is_many, labels)):
        return True
    empty = labels.count([]) + labels.count(BLANK) * (wanted.blank is None)
    bare = any(not isinstance(label, list | None) and label is not BLANK for label in labels)
    if empty and (bare or plain_name(column) == "label") and not wanted.label_separator:  # as annotation tools leave it
        notices.append(
            f"No row has two labels, so an empty list counts as unlabelled ({counted(empty, 'row')}). "
            "If it means that no label applies, use --several."
        )
        return False
    return empty > 0


def _is_many(label: Any) -> bool:
    return isinstance(label, dict) or (isinstance(label, list) and len(label) > 1)


def _refuse_mixed(labels: list[Any], places: Sequence[str], wanted: ReadOptions) -> None:
    many = [row for row, label in enumerate(labels) if _is_many(label)]
    if many and (wanted.regression or wanted.several is False):
        raise Unclear(
            f"{places[many[0]]}: the label holds several values, where one is needed.",
            "Give each row one label, or name another column with --label.",
        )
    aspects = [row for row in many if isinstance(labels[row], dict)]
    kind, given = dict if aspects else list, (row for row, own in enumerate(labels) if own not in (None, BLANK, []))
    others = [row for row in given if not isinstance(labels[row], kind)] if aspects or many else []
    if others and (aspects or not wanted.several):
        odd, usual = (others, many) if len(others) <= len(many) else (aspects or many, others)
        cells = f"{listed([labels[odd[0]]])} stands among labels such as {listed([labels[usual[0]]])}"
        if aspects:
            raise Unclear(f"{places[odd[0]]}: {cells}, and one of them names no aspect.", "Write them all alike.")
        raise Unclear(
            f"{places[odd[0]]}: {cells}, so some rows hold several values and others no list of labels.",
            "Correct it or, to read them all as lists, use --several.",
        )


def _check_blanks(labels: list[Any], places: Sequence[str], notices: list[str]) -> None:
    """Rows to which no label applies lie scattered. Unread ones are the most, or stand in a run that is no chance."""
    blank = [label is BLANK for label in labels]
    count, run = sum(blank), max(len(list(rows)) * is_blank for is_blank, rows in groupby(blank))
    chance = len(blank) * ((count - run + 1) / (len(blank) - run + 2)) ** run
    found = f"The labels are empty in {count:,} of {counted(len(blank), 'row')} (first at {places[blank.index(True)]})"
    if (count >= 10 and count > len(blank) / 2) or (run > 4 and chance < 1e-4):
        last = f", and the last {run:,} may be uncoded" if run > count / 2 and all(blank[-run:]) else ""
        raise Unclear(
            f"{found}{last}.",
            "If nobody has read them yet, use --blank unlabelled. If no label applies to them, use --blank none.",
        )
    notices.append(f"{found}, which is read as no label applying. If they are unread, use --blank unlabelled.")


def _note_inseparable(lists: list[list[Any]], notices: list[str]) -> None:
    counts, pairs = Counter(name for own in lists for name in own), Counter(p for own in lists for p in pairwise(own))
    for pair in [pair for pair, count in pairs.items() if counts[pair[0]] == counts[pair[1]] == count > 2][:3]:
        notices.append(f"{listed(pair)} always stand together. If they are one label, take the separator out of it.")


def check_doubts(
    labels: list[Any], texts: Sequence[Any], places: Sequence[str], wanted: ReadOptions, notices: list[str]
) -> bool:
    """What could be read as it stands, but is seldom meant. Gives whether the rows of one text are to be merged."""
    names = dict.fromkeys(name for own in labels for name in _names(own))
    split = wanted.label_separator is not None and not wanted.exact_labels
    typed = names if split else dict.fromkeys(own for own in labels if isinstance(own, str))
    if wanted.several is not False and (joined := _joined([name for name in typed if isinstance(name, str)])):
        label, mark = joined
        where = next(place for place, own in zip(places, labels, strict=True) if label in _names(own))
        other = next((name for name in names if name != label), label)
        raise Unclear(
            f"{where}: {listed([label])} looks like several labels, beside {listed([other])}.",
            f"If so, use --label-separator {mark!r}{' and that mark alone' * split}. "
            f"If it is one, use {'--exact-labels' if split else '--no-several'}.",
        )
    merge = _check_repeats(labels, texts, places, wanted, notices)
    keys = {label_key(name): name for name in names}
    nulls = sorted(label for key, label in keys.items() if key in NULLS)
    if "-1" in keys and len(keys) > 2 and all(key.isdecimal() for key in keys.keys() - {"-1"}):
        nulls = [keys["-1"]]
    if nulls:
        advice = f"use --missing-label {shlex.quote(str(nulls[0]))}, or None in fit"
        notices.append(f"Read {listed(nulls)} as a class. If it means no label, {advice}.")
    return merge


def _check_repeats(
    labels: list[Any], texts: Sequence[Any], places: Sequence[str], wanted: ReadOptions, notices: list[str]
) -> bool:
    counts, given = Counter(texts), defaultdict(list)
    for row in (row for row, text in enumerate(texts) if counts[text] > 1 and text and labels[row] is not None):
        given[texts[row]].append(row)
    spelled = {text: {_spelled(labels[row]) for row in rows} for text, rows in given.items()}
    if not (split := [rows for text, rows in given.items() if len(spelled[text]) > 1]):
        return False
    mergeable = not any(isinstance(labels[row], list | dict) for rows in split for row in rows)
    if mergeable and wanted.several:
        notices.append(f"Merged the rows of {counted(len(split), 'text')}, each into one row with all its labels.")
        return True
    found = f"Found {counted(len(split), 'text')} with more than one label, in different rows "
    found += f"(first at {places[split[0][0]]}: {listed([labels[row] for row in split[0]], 2)})."
    agree = sum(len(spelled[text]) < len(rows) for text, rows in given.items())  # as annotators often would
    listing = len(split) > max(4, len(counts) / 10, 10 * agree) and len(split[0]) < 100  # and not ids
    if mergeable and listing and wanted.several is None:
        raise Unclear(found, "To merge each text's rows, use --several. To keep them apart, use --no-several.")
    notices.append(f"{found} All those rows are kept.{' To merge them, use --several.' * mergeable}")
    return False


def _names(label: Any) -> Iterable[Any]:
    if isinstance(label, dict):
        return label.values()
    return label if isinstance(label, list) else [label] * (label is not None)


def _spelled(label: Any) -> frozenset[str]:
    return frozenset(map(label_key, label.items() if isinstance(label, dict) else _names(label)))


def _joined(classes: list[str]) -> tuple[str, str] | None:
    """A label such as "a#b" whose parts also stand alone or in another order, and the mark between them."""
    alone = set(map(label_key, classes))
    signs = Counter(sign for label in classes for sign in re.findall(r"[^][(){}<>\w\s.'\"-]+", label))
    for mark in dict.fromkeys([*(sign for sign, _ in signs.most_common(10)), *_SEPARATORS, " and ", " "]):
        joined = {label: [label_key(part) for part in label.split(mark) if part.strip()] for label in classes}
        joined = {label: parts for label, parts in joined.items() if len(parts) > 1}
        firsts, orders = {parts[0] for parts in joined.values()}, set(map(tuple, joined.values()))
        for label, parts in joined.items():
            several = alone.issuperset(parts) or (parts[::-1] != parts and tuple(parts[::-1]) in orders)
            several |= mark in _SEPARATORS and not alone.isdisjoint(parts)
            if several or (mark in (*_SEPARATORS, ",", "+") and not firsts.isdisjoint(parts[1:])):
                return label, mark
    return None
