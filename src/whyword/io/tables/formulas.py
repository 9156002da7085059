"""Keep a spreadsheet from running a cell as a formula, in a way that can be undone."""

import re

_RISKY = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")


def protect(cell: str) -> str:
    """Put an apostrophe before a cell that starts like a formula, or like a formula that already has apostrophes."""
    return f"'{cell}" if _RISKY.match(cell) and not _NUMBER.fullmatch(cell) else cell


def restore(cell: str) -> str:
    """Undo `protect`."""
    return cell[1:] if cell.startswith("'") and protect(cell[1:]) == cell else cell
