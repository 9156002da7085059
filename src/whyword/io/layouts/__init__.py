"""Benchmarks in the layouts in which they were published. `open_table(..., format=...)` reads them."""

from whyword.io.layouts.askubuntu import CandidateList, read_askubuntu, read_candidate_lists
from whyword.io.layouts.eraser_predictions import write_eraser
from whyword.io.layouts.semeval import SEMEVAL_LABELS

__all__ = ["SEMEVAL_LABELS", "CandidateList", "read_askubuntu", "read_candidate_lists", "write_eraser"]
