"""Work out what the report shows: which decisions are wrong, the top phrases, and how the quotes measure up."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import IO, Any

from whyword.io.tables.names import counted
from whyword.judge.grading import grader_of
from whyword.judge.origin import Origin
from whyword.judge.phrases import phrase_rows
from whyword.judge.quoted_words import quoted_words
from whyword.model.trained import Model
from whyword.report import charts, labels, wording
from whyword.report.cases import Case, case_of
from whyword.report.rendering import render_page

Records = Iterable[Mapping[str, Any]]
Tiles = list[tuple[str, str]]  # (figure, title)
Phrase = tuple[int, str, int]  # its code, its text and its number of rows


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
    """The report of `records`, which are like those that `explain` writes: one HTML file that needs no network.

    `model` adds its training curves, its trade-off and its own quick checks. `numbers` count the records from 1 among
    those that the user gave, where these are a sample. The rows of `origin`'s file are shown in their place.
    `aims` say in words what the marks for review were to reach.
    """
    return _Report(list(records), model, audit, origin or Origin(), numbers).to_html(aims)


class _Report:
    """The templates read its attributes too."""

    def __init__(
        self, records: list[Any], model: Model | None, audit: Any, origin: Origin, numbers: Sequence[int] | None
    ) -> None:
        self.model, self.audit, self.origin, self.notices = model, audit, origin, list(origin.notices)
        self.grader = grader_of(None if model is None else model.decider.target, records)
        self.held_out = {} if model is None else model.held_out
        self.choices = [] if model is None else self.grader.target.choices or []
        self.cases = self._cases(records, origin.places(numbers or range(1, len(records) + 1)))
        self.names, self.words = self._names(), quoted_words(self.cases)

    def to_html(self, aims: Sequence[str]) -> str:
        cases, names, held_out, grader, model = self.cases, self.names, self.held_out, self.grader, self.model
        codes = {name: code for code, name in enumerate(dict.fromkeys(names.values()))}
        labelled = [case for case in cases if case.truths is not None]
        single = [] if grader.several else labelled
        graded = [(truth, own.label) for case in single for truth in case.truths or () for own in case.decisions]
        numbers = grader.target.tolerance is not None
        by_class = {} if numbers else labels.label_figures(cases if grader.several else labelled, names)
        decided = Counter(own.label for case in cases for own in case.decisions)
        waiting = [case for case in cases if case.review and not case.checked]
        review = len(waiting) if any(case.review is not None for case in cases) else None
        reasons = Counter(case.reason for case in waiting if case.reason)
        undecided = [label for label in self.choices if label not in decided]
        alone = [not case.wrong for case in labelled if case.review is False]
        partly = 0 < len(labelled) < sum(not case.empty for case in cases)
        each = [name for name in codes if name in grader.questions]  # the labels that can be chosen alone
        phrases, quoted_in = _phrases(cases, names)
        return render_page(
            "report.html",
            ["search.js", "report.js"],
            **vars(self),
            title="Audit of a text model" if self.audit else "Decisions and their evidence",
            kind="audit" if self.audit else "report",
            about={"Model": self.origin.model},
            file=self.origin.file,
            cautions=self._cautions(by_class),
            several=grader.several,
            numbers=numbers,
            codes=codes,
            listed=lambda own: " ".join([str(codes[names[label]]) for label in own]) or "none",
            decided=Counter(names[label] for label in decided.elements()),
            questions=grader.questions,
            question_codes={name: code for code, name in enumerate(dict.fromkeys(grader.questions.values()))},
            labelled=bool(labelled),
            partly=partly,
            by_class=by_class,
            nothing=sum(case.nothing for case in cases),
            marked=any(case.marked for case in cases),
            review=review,
            reasons=reasons.most_common(),
            checked=sum(bool(case.review) and case.checked for case in cases),
            unfamiliar=sum(case.unfamiliar for case in cases),
            advice=[] if review is None else wording.review_advice(aims, undecided, reasons),
            right_alone=fmean(alone) if alone else None,
            tiles={"": self._tiles(graded, review, labels.micro_f1(by_class) if grader.several else None, partly)}
            | {codes[name]: self._label_tiles(name, by_class.get(name, {}), bool(labelled)) for name in each},
            agreements=self._agreements(codes, each),
            phrases=phrases,
            quoted_in=quoted_in,
            confusion=charts.confusion([(names[truth], names[label]) for truth, label in graded], list(codes)),
            trade_off=charts.trade_off(held_out.get("trade_off") or ()),
            recall=charts.recall(held_out),
            curves=charts.training_curves([] if model is None else model.history, held_out.get("step")),
        )

    def _cases(self, records: list[Any], places: list[str]) -> list[Case]:
        grader, origin, cases = self.grader, self.origin, []
        truths, aside = grader.truths(records), None
        if self.model is not None and not truths.fit_the_model(named=origin.label_named):
            aside = origin.label_column or "label in the file"
            self.notices += [f"The column {aside!r} does not hold this model's labels, so no decision is graded by it."]
        for record, place, own in zip(records, places, truths.rows, strict=True):
            columns = origin.columns(record, {aside: grader.given(record)} if aside else {})
            case = grader.graded(case_of(record, place), None if aside else own)
            cases.append(case._replace(columns=columns) if columns else case)
        if any(case.truths is None and not case.empty for case in cases):
            return [case if case.truths is None else case._replace(checked=True) for case in cases]
        return cases

    def _names(self) -> dict[Any, str]:
        """The heading of each decision and true label, in order. Those that the model does not know share one."""
        names, known, unknown = self.grader.names(self.cases), set(self.choices), defaultdict(list)
        for case in self.cases if known else ():
            for label in set(case.truths or ()) - known:
                unknown[label].append(case.place)
        if unknown:
            self.notices.append(
                f"The model does not know the true label of {counted(sum(map(len, unknown.values())), 'row')} "
                f"(first at {next(iter(unknown.values()))[0]}): {wording.named(unknown)}. "
                "That counts as an error. Was it mistyped?"
            )
        names = {label: name for label, name in names.items() if label not in unknown}
        return names | dict.fromkeys(unknown, wording.UNKNOWN)

    def _cautions(self, by_class: Mapping[str, Mapping[str, Any]]) -> list[str]:
        """What a verdict on the quotes must not hide. Without labels here, training's own figures speak."""
        if self.audit:
            return self.audit.get("cautions", [])
        if any(case.truths is not None for case in self.cases):
            return wording.failing_classes({name: own for name, own in by_class.items() if name != wording.UNKNOWN})
        failing = [f"In training: {said}" for said in wording.failing_classes(self.held_out.get("by_class") or {})]
        return failing + [wording.UNMEASURED] * (self.model is not None and self.held_out.get("accuracy") is None)

    def _agreements(self, codes: Mapping[str, int], each: list[str]) -> dict[Any, dict[str, Any]]:
        """For all labels, and by code for each, with the number of texts that it rests on."""
        marked = [case for case in self.cases if case.marked]
        rows = Counter(own.title for case in marked for own in case.decisions if own.question in case.human)
        return {"": {"name": "", "rows": len(marked), **(self.words.agreement or {})}} | {
            codes[name]: {"name": name, "rows": rows[name], **self.words.by_label.get(name, {})} for name in each
        }

    def _tiles(self, graded: list[tuple[Any, Any]], review: int | None, micro_f1: float | None, partly: bool) -> Tiles:
        """The few figures at the head of the page. `graded` holds (true label, decision)."""
        tiles = [(f"{len(self.cases):,}", "text" if len(self.cases) == 1 else "texts")]
        if empty := sum(case.empty for case in self.cases):
            tiles.append((f"{empty:,}", "of them empty"))
        right = [not case.wrong for case in self.cases if case.truths is not None]
        among = f", of the {len(right):,} labelled" * partly
        if graded and self.grader.target.tolerance is not None:
            tiles.append((f"{fmean(abs(label - truth) for truth, label in graded):.3g}", "mean error" + among))
        elif right:
            title = "with every label right" if self.grader.several else "decided correctly"
            tiles.append((f"{fmean(right):.1%}", title + among))
        if micro_f1 is not None:
            tiles.append((f"{micro_f1:.1%}", "micro-F1" + among))
        if review is not None:
            tiles.append((f"{review:,}", "for a person to review"))
        if self.words.share is not None:
            tiles.append((f"{self.words.share:.0%}", "of the words quoted" + " for a label" * self.grader.several))
        if self.words.agreement:
            tiles.append((f"{self.words.agreement['f1']:.0%}", "agreement with people"))
        return tiles

    def _label_tiles(self, name: str, own: Mapping[str, Any], labelled: bool) -> Tiles:
        """Those that take their place when one of several labels is chosen."""
        tiles = [(f"{own.get('found', 0):,}", f"of {len(self.cases):,} texts were given “{name}”")]
        if labelled:
            tiles += [(f"{own.get('missed', 0):,}", "missed"), (f"{own.get('extra', 0):,}", "wrongly found")]
            tiles.append((wording.percent(own.get("f1")), "F1"))
        if name in self.words.by_label:
            tiles.append((f"{self.words.by_label[name]['f1']:.0%}", "agreement with people"))
        return tiles


def _phrases(cases: list[Case], names: dict[Any, str]) -> tuple[dict[str, list[Phrase]], dict[int, list[int]]]:
    """The top phrases by heading, and the codes of those that each case quotes."""
    indices, code = [index for index, case in enumerate(cases) for _ in case.decisions], 0
    decisions = [decision for case in cases for decision in case.decisions]
    quotes = [[span["text"] for span in decision.quotes] for decision in decisions]
    phrases: defaultdict[str, list[Phrase]] = defaultdict(list)
    quoted_in: defaultdict[int, list[int]] = defaultdict(list)
    for name, own in phrase_rows([decision.label for decision in decisions], quotes, names).items():
        for text, rows in own:
            phrases[name].append((code, text, len(rows)))
            for row in rows:
                quoted_in[indices[row]].append(code)
            code += 1
    return dict(phrases), dict(quoted_in)
