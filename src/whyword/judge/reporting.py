"""Work out what the report shows: which decisions are wrong, the top phrases, and how the quotes measure up."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

from whyword.io.tables.labels import is_missing
from whyword.io.tables.names import counted, our_columns, plain_name
from whyword.judge.grading import grader_of
from whyword.judge.origin import Origin
from whyword.judge.phrases import phrase_rows
from whyword.judge.quoted_words import quoted_words
from whyword.model.trained import Model
from whyword.report.cases import Case, case_of
from whyword.report.page import Phrase, Report
from whyword.report.wording import UNKNOWN, named

_SCORES = ("probabilities", "word_scores", "word_scores_pair")
# What identifies a row. Any `..._id` would not do: `patient_id` and `tax_id` identify a person.
_IDENTIFIER = re.compile(
    r"id|uuid|ticket|(?:row|record|text|doc|document|item|annotation|ticket|issue|case|complaint|review|comment|message"
    r"|post|tweet|response)_?(?:id|key|no|number)"
)

Records = Iterable[Mapping[str, Any]]


def write_html(records: Records, stream: IO[str], **options: Any) -> None:
    stream.write(report_page(records, **options))


def report_page(
    records: Records,
    *,
    model: Model | None = None,
    audit: Mapping[str, Any] | None = None,
    origin: Origin | None = None,
    numbers: Sequence[int] | None = None,
    aims: Sequence[str] = (),
) -> str:
    """The report of `records`, which are like those that `explain` writes.

    `model` adds its training curves, its trade-off and its own quick checks. `numbers` count the records from 1 among
    those that the user gave, where these are a sample. The rows of `origin`'s file are shown in their place.
    `aims` say in words what the marks for review were to reach.
    """
    records, origin = list(records), origin or Origin()
    grader, notices = grader_of(None if model is None else model.decider.target, records), list(origin.notices)
    truths, aside = grader.truths(records), None
    if model is not None and not truths.fit_the_model(named=origin.label_named):
        aside = origin.label_column or "label in the file"
        notices.append(f"The column {aside!r} does not hold this model's labels, so no decision is graded by it.")

    cases, places = [], _places(numbers or range(1, len(records) + 1), origin)
    for record, place, own in zip(records, places, truths.rows, strict=True):
        columns = _columns(record, {aside: grader.given(record)} if aside else {}, origin.shown)
        case = grader.graded(case_of(record, place), None if aside else own)
        cases.append(case._replace(columns=columns) if columns else case)
    if any(case.truths is None and not case.empty for case in cases):
        cases = [case if case.truths is None else case._replace(checked=True) for case in cases]
    names, words = grader.names(cases), quoted_words(cases)
    choices = [] if model is None else grader.target.choices or []
    if unknown := _unknown_labels(cases, choices):
        names = {label: name for label, name in names.items() if label not in unknown} | dict.fromkeys(unknown, UNKNOWN)
        notices.append(
            f"The model does not know the true label of {counted(sum(map(len, unknown.values())), 'row')} (first at "
            f"{next(iter(unknown.values()))[0]}): {named(unknown)}. That counts as an error. Was it mistyped?"
        )
    decided = {own.label for case in cases for own in case.decisions}
    phrases, quoted_in = _phrases(cases, names)
    return Report(
        cases=cases,
        names=names,
        several=grader.several,
        questions=grader.questions,
        measure=grader.target.trained.wording.measure,
        tolerance=grader.target.tolerance,
        share=words.share,
        agreement=words.agreement,
        agreement_by_label=words.by_label,
        phrases=phrases,
        quoted_in=quoted_in,
        audit=audit,
        held_out={} if model is None else model.held_out,
        history=[] if model is None else model.history,
        positions=model is not None and model.decider.architecture.sees_positions,
        model=origin.model,
        file=origin.file,
        notices=notices,
        aims=aims,
        undecided=[label for label in choices if label not in decided],
        unmeasured=model is not None and model.held_out.get("accuracy") is None,
    ).to_html()


def _unknown_labels(cases: list[Case], choices: Sequence[Any]) -> dict[Any, list[str]]:
    """The places of the true labels that are none of the model's `choices`, if it has any."""
    known, places = set(choices), defaultdict(list)
    for case in cases if known else ():
        for label in set(case.truths or ()) - known:
            places[label].append(case.place)
    return places


def _places(numbers: Sequence[int], origin: Origin) -> list[str]:
    rows = [origin.inputs[number - 1].row if origin.inputs else None for number in numbers]
    return [f"#{number}" if row is None else f"row {row}" for number, row in zip(numbers, rows, strict=True)]


def _columns(record: Mapping[str, Any], aside: dict[str, Any], shown: Sequence[str]) -> list[tuple[str, str]]:
    """The row's identifier, and the columns that were asked for. A report is passed round, and others may be private.

    `aside` is the column of the true labels, where it counts as any other.
    """
    ours = {*our_columns(record), *_SCORES}
    own = {name: value for name, value in record.items() if name not in ours} | aside
    asked = {prefix + plain_name(name) for name in shown for prefix in ("", "input_")}
    identifier = next((name for name in own if _IDENTIFIER.fullmatch(plain_name(name))), None)
    wanted = (name for name in own if name == identifier or plain_name(name) in asked)
    return [(name, _cell(own[name])) for name in wanted if not is_missing(own[name])]


def _cell(value: Any) -> str:
    """A workbook gives the id 1001 as 1001.0."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _phrases(cases: list[Case], names: dict[Any, str]) -> tuple[dict[str, list[Phrase]], dict[int, list[int]]]:
    """The top phrases by heading, and the codes of those that each case quotes."""
    indices, code = [index for index, case in enumerate(cases) for _ in case.decisions], 0
    decisions = [decision for case in cases for decision in case.decisions]
    quotes = [[span["text"] for span in decision.quotes] for decision in decisions]
    phrases: defaultdict[str, list[Phrase]] = defaultdict(list)
    quoted_in: defaultdict[int, list[int]] = defaultdict(list)
    for name, own in phrase_rows([decision.label for decision in decisions], quotes, names).items():
        for text, rows in own:
            phrases[name].append(Phrase(code, text, len(rows)))
            for row in rows:
                quoted_in[indices[row]].append(code)
            code += 1
    return dict(phrases), dict(quoted_in)
