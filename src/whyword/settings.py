"""Every training setting, checked once and with its preset filled in."""

import re
from collections.abc import Collection, Mapping
from math import prod
from numbers import Integral, Real
from pathlib import Path, PurePath
from typing import Any, Literal, NamedTuple

import numpy as np
import regex
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, ValidationError, field_validator, model_validator

from whyword import defaults, recipe
from whyword.errors import InputError

PRESETS: dict[str | None, dict[str, Any]] = {
    None: {},
    "paper": {
        "encoder": "lstm",
        "hidden": 400,
        "selection": "independent",
        "reward": "accuracy",
        "pieces": 4,
        "corpus_vectors": False,
        "steps": 40_000,
        "batch_size": 40,
        "learning_rate": 1e-3,
        "policy_rate": 1e-4,
    },
}


_MOST_UNROLLED = 1_000_000  # characters of a pattern with its repeats written out, as compiling does without a timeout
_REPEAT = re.compile(r"(\)?)(?:\{(\d{1,12})|\+)")
_FLAGS = {re.I: regex.I, re.M: regex.M, re.S: regex.S, re.X: regex.X, re.A: regex.A}


class Pattern(NamedTuple):
    """What `re.compile` takes, in a form that JSON holds."""

    pattern: str
    flags: int

    def compiled(self) -> regex.Pattern[str]:
        """By `regex`, which can be given a timeout. Raises ValueError for a pattern that cannot be used."""
        for spelling in (self.pattern, re.sub(r"#.*|\s", "", self.pattern)):  # The second is how re.X reads it.
            repeats = [(group, int(least or 1) + 1) for group, least in _REPEAT.findall(spelling)]
            longest = len(spelling) + sum(times for group, times in repeats if not group)
            if longest * prod(times for group, times in repeats if group) > _MOST_UNROLLED:
                raise ValueError(f"the pattern {self.pattern!r:.60} repeats too much. Use * in place of large counts")
        try:
            flags = re.compile(self.pattern, self.flags & sum(_FLAGS)).flags
            return regex.compile(self.pattern, sum(own for flag, own in _FLAGS.items() if flags & flag))
        except (re.error, regex.error, RecursionError, OverflowError) as error:
            raise ValueError(f"the pattern {self.pattern!r:.60} cannot be used ({error})") from None


class Settings(BaseModel):
    """docs/settings.md says what each one means."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    keep: int | float | Literal["auto"] = defaults.KEEP
    unit: Literal["auto", "word", "clause", "sentence"] = defaults.UNIT
    background: bool | int | float | str | None = None
    ignore: tuple[str | Pattern, ...] = ()
    boilerplate: Literal["auto", "ignore", "keep"] = defaults.BOILERPLATE
    max_words: int | None = Field(default=None, ge=1, le=10**9)
    pieces: int | None = Field(default=None, ge=1, le=10**9)
    adversary: bool = True
    introspect: bool = True
    class_weight: Literal["auto", "balanced"] | dict[bool | int | float | str, PositiveFloat] | None = (
        defaults.CLASS_WEIGHT
    )
    vectors: str = defaults.VECTORS
    encoder: str = defaults.ENCODER
    preset: Literal["paper"] | None = None
    supervise: bool | Literal["start"] = defaults.SUPERVISE
    selection: Literal["exact", "independent", "random"] = "exact"
    reward: Literal["likelihood", "accuracy", "authors"] = "likelihood"
    corpus_vectors: bool = True
    hidden: int | None = Field(default=None, ge=2, le=4096, multiple_of=2)
    steps: int | None = Field(default=None, ge=2)
    batch_size: int | None = Field(default=None, ge=2)
    learning_rate: float = Field(default=recipe.LEARNING_RATE, gt=0)
    policy_rate: float | None = Field(default=None, gt=0)

    @classmethod
    def resolve(cls, **given: Any) -> "Settings":
        """None leaves a setting to the preset; anything else overrides it."""
        if given.get("preset") not in tuple(PRESETS):
            raise InputError(f"preset must be 'paper' or None, not {given['preset']!r}.")
        explicit = {
            name: plain_value(value) for name, value in given.items() if value is not None or name == "class_weight"
        }
        try:
            return cls(**PRESETS[given.get("preset")] | explicit)
        except ValidationError as error:
            first = error.errors()[0]
            where = f"{first['loc'][0]}={first['input']!r:.200}: " if first["loc"] else ""
            raise InputError(f"{where}{first['msg'].removeprefix('Value error, ')}.") from None

    @field_validator("keep", mode="before")
    @classmethod
    def _check_keep(cls, keep: Any) -> int | float | str:
        if isinstance(keep, str) and keep == "auto":
            return keep
        if isinstance(keep, Integral) and not isinstance(keep, bool) and int(keep) >= 1:
            return int(keep)
        if isinstance(keep, Real) and not isinstance(keep, bool) and 0 < float(keep) <= 1:
            return float(keep)
        raise ValueError(
            "give a share above 0 and up to 1.0, such as 0.2, a whole number of words, such as 8, or 'auto'"
        )

    @field_validator("ignore", mode="before")
    @classmethod
    def _check_ignore(cls, entries: Any) -> tuple[str | Pattern, ...]:
        if isinstance(entries, str | bytes | Mapping) or not isinstance(entries, Collection):
            raise ValueError("give a list, such as ['Equifax', re.compile('#[0-9]+')]")
        checked = tuple(map(plain_entry, entries))
        for entry in checked:
            if isinstance(entry, Pattern) and isinstance(entry.pattern, str):
                entry.compiled()
            elif not (isinstance(entry, str) and entry.strip()):
                raise ValueError(f"each entry is a phrase or what re.compile makes of a string, not {entry!r:.60}")
        return checked

    @model_validator(mode="after")
    def _check_reward(self) -> "Settings":
        if self.reward == "authors" and self.selection == "exact":
            raise ValueError("reward='authors' includes size penalties, so it needs selection='independent'")
        if self.encoder == "ngrams" and (self.selection == "independent" or self.supervise):
            raise ValueError("supervise and the paper's selection train networks, and encoder='ngrams' has none")
        return self


def network_settings(given: Mapping[str, Any]) -> list[str]:
    """Which of the settings of the networks and the game were given."""
    names = "adversary introspect preset supervise selection reward hidden steps batch_size learning_rate policy_rate"
    return [name for name in names.split() if given.get(name) not in (None, False if name == "supervise" else None)]


def plain_value(value: Any) -> Any:
    """NumPy's scalars and paths in JSON's types."""
    return value.item() if isinstance(value, np.generic) else str(value) if isinstance(value, PurePath) else value


def plain_entry(entry: Any) -> Any:
    """One of `ignore`, in JSON's types."""
    return Pattern(entry.pattern, entry.flags) if isinstance(entry, re.Pattern) else plain_value(entry)


def without_path(value: Any) -> Any:
    """A setting that names a local file or folder, cut to its last name. A shared model should not give away more."""
    if not isinstance(value, str) or not re.search(r"[/\\]", value):
        return value
    if re.fullmatch(r"[\w-][\w.-]*/[\w.-]+", value) and not Path(value).exists():  # a hub name
        return value
    return "./" + re.split(r"[/\\]", value.rstrip("/\\"))[-1]
