"""The shapes of requests and answers, as OpenAPI shows them."""

from typing import Any

from pydantic import BaseModel, Field, StrictBool

Label = str | bool | int | float


class Texts(BaseModel):
    texts: list[Any] = Field(
        description="Strings or, for a model of pairs, [text, text_pair] lists.",
        examples=[["The bed was damp. Our host was really kind."]],
        json_schema_extra={"items": {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}},
    )
    accuracy: Any = Field(
        None,
        description="Adds `review`, so that the other rows are this accurate. Default: the server's --accuracy.",
        json_schema_extra={"type": ["number", "null"], "exclusiveMinimum": 0, "maximum": 1},
    )
    recall: Any = Field(
        None,
        description="A share by class or label, which its decided rows and those for review then hold. "
        "Default: the server's --recall.",
        json_schema_extra={"type": ["object", "null"], "additionalProperties": {"type": "number"}},
    )
    spot_check: Any = Field(
        None,
        description="The share of the decided rows that is also for review. Default: the server's --spot-check.",
        json_schema_extra={"type": ["number", "null"], "minimum": 0, "maximum": 1},
    )
    all: StrictBool = Field(False, description="Adds the closest evidence for the runner-up, or what was not found.")


class Rationales(BaseModel):
    rationales: list[Any] = Field(
        description="For each row, a list of quotes or the record from /explain. Its full text is not looked at. "
        "With several labels or aspects, also an object that gives each one's quotes by its name.",
        examples=[[["really kind."]]],
    )


class Span(BaseModel):
    start: int = Field(description="In Unicode code points, not UTF-16 units.")
    end: int = Field(description="Exclusive.")
    text: str
    distances: tuple[int, int] | None = Field(None, description="In a relation, words to each entity.")
    speaks_for: Label | None = Field(None, description="Only with `all`. The class that it favours when read alone.")


class Decision(BaseModel):
    label: Label
    score: float | None = Field(description="The label's probability. Null when the label is a predicted number.")


class RunnerUp(Decision):
    used: bool = Field(description="Always false: the quotes are the closest evidence, and decided nothing.")
    rationale: list[Span]
    rationale_pair: list[Span] | None = None


class Marked(BaseModel):
    text: str
    unfamiliar: bool | None = Field(None, description="Whether it is unlike the training texts. Not in older models.")
    accuracy_aim: float | None = Field(None, description="The accuracy that was asked for. Only with spot checks.")
    review_reason: str | None = Field(None, description="unsure, unfamiliar, empty or spot check. Only with `review`.")
    review: bool | None = Field(None, description="Whether a person should check it. Only with an aim.")


class Record(Marked, Decision):
    rationale: list[Span]
    text_pair: str | None = None
    rationale_pair: list[Span] | None = None
    runner_up: RunnerUp | None = Field(None, description="Only with `all`, in a model of classes.")
    closest: list[Span] | None = Field(None, description="What a row of the background class was scored from.")


class Verified(Decision):
    probabilities: dict[str, float] | None = Field(None, description="By class. A regressor has none.")


class Finding(Decision):
    aspect: Label | None = Field(None, description="Only in a model of aspects.")
    found: bool | None = Field(None, description="Only with `all`. If false, the quotes are the closest evidence.")
    rationale: list[Span]


class Findings(Marked):
    decisions: list[Finding] = Field(description="Empty where nothing was found.")


class VerifiedFindings(BaseModel):
    score: float = Field(description="The chance that all the row's decisions are right, the absent ones included.")
    probabilities: dict[str, float] = Field(description="By label, or by `aspect: class`.")


class VerifiedLabels(VerifiedFindings):
    labels: list[Label]


class VerifiedAspects(VerifiedFindings):
    aspects: dict[str, Label]


# What /explain and /verify answer, for the kinds of target that decide several things a text.
ANSWERS: dict[str, tuple[Any, Any]] = {
    "labels": (list[Findings], list[VerifiedLabels]),
    "aspects": (list[Findings], list[VerifiedAspects]),
}


class Health(BaseModel):
    status: str
    task: str = Field(description="text, relation or pair.")
    max_texts: int
    max_bytes: int


class Refusal(BaseModel):
    detail: str
