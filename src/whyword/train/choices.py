"""What training settled by itself, in plain words."""

from collections.abc import Mapping
from typing import Any

from whyword.io.tables.names import counted
from whyword.report.wording import UNMEASURED
from whyword.settings import Settings


def choices_made(held_out: Mapping[str, Any], settings: Settings, measure: str) -> str:
    """`measure` names the held-out figures' unit, such as accuracy."""
    parts: tuple[str, ...] = _quotes(held_out, settings), _networks(held_out), _reading(held_out, settings, measure)
    parts += _unlabelled(held_out, measure), _boilerplate(held_out, measure)
    return " ".join(filter(None, (*parts, UNMEASURED * (not held_out["held_out_rows"]))))


def worth_of_lines(gain: float | None, measure: str) -> str:
    """The end of a sentence."""
    if gain is None:
        return ""
    points = f"{100 * gain:.1f} points" if gain > 0 else "nothing"
    return f", which would add {points} to a TF-IDF baseline's held-out {measure}"


def _boilerplate(held_out: Mapping[str, Any], measure: str) -> str:
    if not held_out.get("boilerplate_lines"):
        return ""
    return (
        f"It ignores {counted(held_out['boilerplate_lines'], 'recurring line')}"
        f"{worth_of_lines(held_out['boilerplate_gain'], measure)}. To read such lines, set boilerplate to keep."
    )


def _quotes(held_out: Mapping[str, Any], settings: Settings) -> str:
    units = {"clause": "whole clauses", "sentence": "whole sentences"}.get(held_out["unit"], "words and phrases")
    source = "one passage on one topic" if held_out["kind"] == "passage" else "wherever the evidence stands"
    said = f"The quotes are {units}, taken from {source}."
    if settings.keep == "auto":
        said += f" keep=auto chose {held_out['keep']:.0%} of the words; set keep for more or fewer."
    return said


def _networks(held_out: Mapping[str, Any]) -> str:
    if held_out["networks"]:
        return ""
    if "order_gain" not in held_out:
        return "No networks were trained, so all three players are linear."
    return (
        "No networks were trained, since neither word order nor context seems to matter here. All three players are "
        "linear, which is faster. To train the networks anyway, set encoder to builtin."
    )


def _reading(held_out: Mapping[str, Any], settings: Settings, measure: str) -> str:
    name, tried = held_out["frozen_encoder"], held_out.get("cross_validated", {})
    if name is None:
        return ""
    figures = ""
    if tried:
        slow, fast = (
            ("frozen, self-trained", "builtin, taught by frozen") if held_out["guessed_rows"] else ("frozen", "builtin")
        )
        figures = f" (cross-validated {measure}: {tried[slow]:.0%} with it, {tried[fast]:.0%} without)"
    if settings.encoder == "frozen":
        share = held_out.get("encoder_share", 1.0)
        read = (
            "every text" if share > 0.995 else f"every text that the n-grams leave unsure, about {share:.0%} of them,"
        )
        return (
            f"The frozen encoder {name} reads {read} and its quotes{figures}. That makes answers many times slower, "
            "as it reads about ten thousand words a second on one core. For fast ones, set encoder to builtin."
        )
    if held_out["reading"].endswith("frozen"):
        return f"The frozen encoder {name} served only as a teacher{figures}, so the model stays small and fast."
    return f"The frozen encoder {name} did not help enough{figures}, so the model is the small, fast built-in one."


def _unlabelled(held_out: Mapping[str, Any], measure: str) -> str:
    if not held_out["unlabelled_rows"]:
        return ""
    said = f"Word vectors were also learned from {counted(held_out['unlabelled_rows'], 'unlabelled row')}."
    tried = held_out.get("cross_validated", {})
    if not held_out.get("guessed_rows"):
        return said + (" Guessing their labels did not help." if tried else "")
    said += f" The labels of {held_out['guessed_rows']:,} were guessed and learned from"
    if not tried:
        return said + "."
    without, guessing = list(tried.values())[:2]
    luck = " Guesses usually help, and so few rows cannot tell that difference from luck." * (guessing < without)
    return f"{said} (cross-validated {measure}: {guessing:.0%} with them, {without:.0%} without).{luck}"
