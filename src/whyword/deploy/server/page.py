"""The page on which a person tries a text."""

from functools import partial
from importlib.resources import files
from typing import Any

import jinja2
from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse

from whyword.model.trained import Model
from whyword.report import wording
from whyword.report.rendering import source

_POLICY = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'none'"


def add_page(app: FastAPI, model: Model, *, needs_token: bool, max_bytes: int, accuracy: float | None) -> None:
    template, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.html", "page.js"))
    target: Any = model.decider.target
    choices, absent = target.choices or [], getattr(target, "absent", None)
    sought = [label for code, label in enumerate(choices) if code != absent]
    render = partial(
        jinja2.Template(template, autoescape=True).render,
        task=model.reader.task.name,
        needs_token=needs_token,
        max_bytes=max_bytes,
        closest="what was not found" if target.by_presence else "the runner-up" * model.has_runner_up,
        by_presence=target.by_presence,
        unmeasured=wording.UNMEASURED * (model.held_out.get("accuracy") is None),
        reviews=bool(model.held_out.get("trade_off")),
        percent="" if accuracy is None else f"{100 * accuracy:g}",
        style=source("theme.css", "quotes.css"),
    )
    headings = questions.headings if (questions := model.questions) else []  # in the order of the report's colours
    page = render(sought=sought, labels=[own | {"title": wording.decision_title(own)} for own in headings])
    pages = {"GET": render(sought=[], labels=[]) if needs_token else page, "POST": page}
    script = source("quotes.js") + script

    @app.api_route("/", methods=list(pages), include_in_schema=False)
    async def front(request: Request) -> Response:
        """Only a POST needs the token, so only that names the classes of a server that has one."""
        return HTMLResponse(pages[request.method], headers={"Content-Security-Policy": _POLICY})

    @app.get("/page.js", include_in_schema=False)
    async def front_script() -> Response:
        return Response(script, media_type="text/javascript")
