"""What `audit` returns."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from whyword.judge.findings import Finding
    from whyword.model import Model

Verdict = Literal["sound", "suspect", "degenerate"]


@dataclass(frozen=True)
class Reason:
    check: str  # the key of the finding that it is about
    verdict: Verdict
    reason: str
    advice: str


@dataclass(frozen=True)
class Audit:
    """`audit["sway"]` is any entry of `to_dict()`. It displays itself in Jupyter."""

    verdict: Verdict | None  # None when the rows cannot support one; `summary` then says why.
    summary: str
    reasons: list[Reason]
    findings: dict[str, "Finding"]
    top_phrases: dict[str, list[tuple[str, int]]]
    measure: Literal["accuracy", "variance explained"]  # what the keys that end in accuracy hold
    rows: int
    notes: list[str]
    records: list[dict[str, Any]] = field(repr=False, compare=False)  # the audited rows, as `explain` writes them
    model: "Model" = field(repr=False, compare=False)

    def figures(self) -> dict[str, Any]:
        """The verdict and each finding's figure. No word of the texts is among them."""
        return {"verdict": self.verdict, "rows": self.rows} | {key: f.value for key, f in self.findings.items()}

    def to_dict(self) -> dict[str, Any]:
        """The object that `whyword audit --json` prints."""
        return self.figures() | {
            "summary": self.summary,
            "reasons": [asdict(reason) for reason in self.reasons],
            "notes": self.notes,
            "measure": self.measure,
            "findings": {
                key: asdict(finding) | {"interval": finding.interval and list(finding.interval)}
                for key, finding in self.findings.items()
            },
            "top_phrases": {
                name: [{"phrase": phrase, "rows": rows} for phrase, rows in phrases]
                for name, phrases in self.top_phrases.items()
            },
        }

    def to_html(self) -> str:
        """The whole report, as one self-contained page."""
        from whyword.report.page import report_page

        return report_page(self.records, model=self.model, audit=self)

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    def _repr_html_(self) -> str:
        from whyword.report.notebook import audit_html

        return audit_html(self)
