"""The templates, with everything that goes into them escaped."""

import json
import re
from base64 import b64encode
from datetime import date
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from whyword.report import labels, wording

PAGE = 25  # Texts on show at first. The others are hidden, which keeps a long report quick.
_UNFOLDED = 10  # rows of a long table
# What HTML cannot hold or a browser would drop. A carriage return survives only as a character reference.
_UNWRITABLE = re.compile("[\x00\ud800-\udfff]")


def render(template: str, **values: Any) -> str:
    page = _environment().get_template(template).render(values)
    return _UNWRITABLE.sub("\ufffd", page).replace("\r", "&#13;")


def render_page(template: str, scripts: list[str], **values: Any) -> str:
    """One of the templates that fill shell.html."""
    script, style = source("quotes.js", *scripts), source("theme.css", "quotes.css", "report.css", "overview.css")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return render(template, script=script, script_hash=digest, style=style, day=date.today(), **values)


def source(*names: str) -> str:
    """Style sheets or scripts of our own, end to end."""
    return "".join(files("whyword.report").joinpath("templates", name).read_text("utf-8") for name in names)


@cache
def _environment() -> Environment:
    loader = PackageLoader("whyword.report")
    found = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    found.globals |= {"wording": wording, "page": PAGE, "unfolded": _UNFOLDED}
    found.filters |= {"figure": wording.figure, "percent": wording.percent, "sureness": wording.sureness}
    found.filters |= {"count": "{:,}".format, "number": "{:.4g}".format}
    found.filters |= {"colour": labels.colour, "background": labels.background}
    found.filters["json"] = json.JSONEncoder(separators=(",", ":")).encode
    found.filters["sortable"] = lambda score: f"{score:.6f}:{wording.score_percent(score):.0f}"
    return found
