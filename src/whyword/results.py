"""The list that `explain` returns."""

from typing import SupportsIndex, overload

from whyword.explanation import Explanation
from whyword.report.wording import shown_record


class Explanations(list[Explanation]):
    """A list that displays itself in Jupyter, as its slices do."""

    def to_html(self) -> str:
        """The report of these texts, as one self-contained page."""
        from whyword.judge.reporting import report_page

        return report_page(map(shown_record, self))

    @overload
    def __getitem__(self, index: SupportsIndex) -> Explanation: ...
    @overload
    def __getitem__(self, index: slice) -> "Explanations": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "Explanation | Explanations":
        return Explanations(super().__getitem__(index)) if isinstance(index, slice) else super().__getitem__(index)

    def _repr_html_(self) -> str:
        from whyword.report.notebook import SHOWN, records_html

        return records_html(list(map(shown_record, self[:SHOWN])), more=max(len(self) - SHOWN, 0))
