"""The routes."""

import json
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import anyio
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer

from whyword.data import checks
from whyword.deploy.server import schemas
from whyword.deploy.server.guard import Guard
from whyword.deploy.server.page import add_page
from whyword.errors import InputError
from whyword.model.familiarity import UnfamiliarCount
from whyword.model.review import Review
from whyword.model.trained import Model

_NO_TELEMETRY: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)  # Errors hold input.
_LONGEST_NOTICE = 2000  # Proxies refuse long headers.
_REFUSALS: dict[int | str, dict[str, Any]] = {
    413: {"model": schemas.Refusal, "description": "Too many bytes or texts"},
    422: {"model": schemas.Refusal, "description": "The request cannot be used"},
}


def create_app(model: Model, *, token: str | None, max_texts: int, max_bytes: int, **aims: Any) -> FastAPI:
    """`aims` are `accuracy`, `recall` and `spot_check`. Each holds for the requests that do not give it."""
    accuracy = Review.of(model, **aims).accuracy
    app = FastAPI(
        title="whyword",
        version=version("whyword"),
        description=f"A request holds at most {max_texts:,} texts and {max_bytes:,} bytes.",
        docs_url=None,  # These two pages load their scripts from other hosts.
        redoc_url=None,
        telemetry=_NO_TELEMETRY,
    )
    app.add_middleware(Guard, token=token, max_bytes=max_bytes)
    app.add_exception_handler(InputError, lambda _, error: _json({"detail": str(error)}, 422))
    app.add_exception_handler(RequestValidationError, _malformed)
    add_page(app, model, needs_token=token is not None, max_bytes=max_bytes, accuracy=accuracy)
    shared: dict[str, Any] = {"responses": _REFUSALS, "dependencies": [Depends(HTTPBearer())] if token else []}
    record, verified = schemas.ANSWERS.get(model.decider.target.kind, (list[schemas.Record], list[schemas.Verified]))
    turn = anyio.CapacityLimiter(1)  # The engine uses all cores for one request, and memory stays bounded.

    async def answer(work: Callable[[Model, list[Any]], list[dict[str, Any]]], rows: list[Any]) -> Response:
        if len(rows) > max_texts:
            raise HTTPException(413, f"The request has {len(rows):,} texts; the limit is {max_texts:,}.")
        return await anyio.to_thread.run_sync(lambda: _json(work(model, rows)), limiter=turn)

    @app.post("/explain", response_model=record, **shared)
    async def explain(request: schemas.Texts) -> Response:
        """Each text's decision or decisions, with the quotes that each was made from."""
        asked = request.model_dump(include={"accuracy", "recall", "spot_check"}, exclude_none=True)
        review, strangers = Review.of(model, **aims | asked, quiet=True), UnfamiliarCount()
        work = partial(_explain, review=review, strangers=strangers, closest=request.all)
        response = await answer(work, request.texts)
        if notice := " ".join(filter(None, (review.notice, *strangers.notices))):  # It may name a class in any script.
            response.headers["Whyword-Notice"] = notice.encode("ascii", "backslashreplace").decode()[:_LONGEST_NOTICE]
        return response

    @app.post("/verify", response_model=verified, **shared)
    async def verify(request: schemas.Rationales) -> Response:
        """The decisions again, from quotes alone."""
        return await answer(_verify, request.rationales)

    @app.get("/health")
    async def health() -> schemas.Health:
        """Answers at once, however busy the model is."""
        return schemas.Health(status="ok", task=model.reader.task.name, max_texts=max_texts, max_bytes=max_bytes)

    return app


def _explain(model: Model, texts: list[Any], review: Review, strangers: UnfamiliarCount, closest: bool) -> list[Any]:
    found = review.mark(model.explain(checks.as_rows(texts), closest=closest)[0])
    strangers.add((own.text, own.unfamiliar) for own in found)
    return [own.to_dict() for own in found]


def _verify(model: Model, rationales: list[Any]) -> list[dict[str, Any]]:
    target, values = model.decider.target, model.verify(rationales)
    rows = zip(*target.decode(values), target.details(values), strict=True)
    key = target.kind if target.kind in schemas.ANSWERS else "label"
    return [{key: label, "score": score} | details for label, score, details in rows]


def _malformed(request: Request, error: Any) -> Response:
    if all(problem["loc"] == ("body", "all") for problem in error.errors()):
        return _json({"detail": '"all" must be true or false.'}, 422)
    key = "rationales" if request.url.path.endswith("/verify") else "texts"
    return _json({"detail": f'Send valid JSON such as {{"{key}": [...]}}, with Content-Type: application/json.'}, 422)


def _json(content: Any, status: int = 200) -> Response:
    """In ASCII, as a text may hold half of a surrogate pair, which UTF-8 cannot."""
    return Response(json.dumps(content), status, media_type="application/json")
