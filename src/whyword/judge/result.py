"""What `audit` returns."""

from dataclasses import asdict, dataclass, field
from typing import Any

from whyword.io.output import output_record
from whyword.io.tables.records import Record
from whyword.judge.findings import Finding
from whyword.judge.origin import Origin
from whyword.judge.rules import Reason, Verdict
from whyword.model.trained import Model


@dataclass(frozen=True)
class Audit:
    """Whether a model's quotes can be trusted. `audit["sway"]` is any entry of `to_dict()`. It shows itself in Jupyter.

    Attributes:
        verdict: sound, suspect or degenerate. None when the rows cannot support one; `summary` then says why.
        summary: The verdict in a sentence.
        reasons: The checks that failed, each with advice.
        findings: Every check's figure, by its key.
        top_phrases: For each decision, the phrases that were quoted for it most, with their counts of rows.
        rows: How many rows were audited.
        notes: Anything else to know.
        by_label: With several labels or aspects, the audit of each that has enough rows. `findings` is then empty.
        cautions: What the verdict on the quotes does not cover: classes that are mostly missed, and unjudged labels.
    """

    verdict: Verdict | None
    summary: str
    reasons: list[Reason]
    findings: dict[str, Finding]
    top_phrases: dict[str, list[tuple[str, int]]]
    rows: int
    notes: list[str]
    records: list[dict[str, Any]] = field(repr=False, compare=False)  # the audited rows, as `explain` writes them
    model: Model = field(repr=False, compare=False)
    numbers: list[int] = field(repr=False, compare=False)  # of those rows among all that were given, from 1
    by_label: dict[str, "Audit"] | None = field(default=None, repr=False)
    cautions: list[str] = field(default_factory=list)

    @property
    def measure(self) -> str:
        """What the findings whose keys end in accuracy hold: accuracy, or variance explained."""
        return self.model.decider.target.wording.measure

    def figures(self) -> dict[str, Any]:
        """The verdict and each finding's figure. No word of the texts is among them."""
        return {"verdict": self.verdict, "rows": self.rows} | {key: f.value for key, f in self.findings.items()}

    def to_dict(self) -> dict[str, Any]:
        """The object that `whyword audit --json` prints."""
        findings = {k: asdict(f) | {"interval": f.interval and list(f.interval)} for k, f in self.findings.items()}
        phrases = {name: [{"phrase": p, "rows": rows} for p, rows in own] for name, own in self.top_phrases.items()}
        found = self.figures() | {"summary": self.summary, "reasons": list(map(asdict, self.reasons))}
        found |= {"cautions": self.cautions, "notes": self.notes, "measure": self.measure}
        found |= {"findings": findings, "top_phrases": phrases}
        if self.by_label is not None:
            found["by_label"] = {name: own.to_dict() for name, own in self.by_label.items()}
        return found

    def to_html(self, origin: Origin | None = None) -> str:
        """The whole report, as one self-contained page.

        Args:
            origin: The file that the rows were read from. It adds the names, row numbers, notices and other columns.
        """
        from whyword.judge.reporting import report_page

        records = self.records
        if origin is not None and origin.inputs:
            columns = (Record("", columns=origin.inputs[number - 1].columns) for number in self.numbers)
            records = list(map(output_record, records, columns))
        return report_page(records, model=self.model, audit=self.to_dict(), origin=origin, numbers=self.numbers)

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    def _repr_html_(self) -> str:
        from whyword.report.notebook import audit_html

        return audit_html(self.to_dict())
