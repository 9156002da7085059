"""What `whyword train` says of the model that it made."""

import logging
from collections import Counter
from collections.abc import Mapping
from typing import Any

from whyword.cli.console import results, show, telling
from whyword.model.trained import Model
from whyword.report.terminal import class_table, figure_table, recall_plot, trade_off_table, verdict_view, visible
from whyword.report.wording import TEACHER_FIGURES, UNMEASURED, stand_in
from whyword.train.estimate import encoder_estimate
from whyword.train.measuring import Fitted

EXAMPLES = 4
_CANDIDATES = 200  # for the examples, where most texts may have nothing to quote
_SURVEYED, _QUOTED_CLASSES, _QUOTES = 1000, 30, 3  # of a model without figures
_NEXT = """\
Next: read those quotes. Where a class has the wrong texts or an unlikely share, reword its description and train again.
Then label some rows, which both improves the model and measures it: `whyword label DATA --out FOLDER --model MODEL`."""


def summarise(fitted: Fitted, params: Mapping[str, Any], checks: dict[str, Any] | None) -> None:
    """`checks` are the quick audit's, where there were labels to run it on."""
    if checks is None:
        _survey(fitted.model, fitted.data.unlabelled[:: max(1, len(fitted.data.unlabelled) // _SURVEYED)])
        return
    _figures(fitted.judged, fitted.data.dev_rows)
    results.print()
    results.print(verdict_view(checks, title="Quick checks"), soft_wrap=False)
    results.print("For every check and a report, run `whyword audit` on other labelled rows.", style="dim")
    with telling(logging.ERROR):
        found = encoder_estimate(fitted, params)
    if found is not None:
        gain = f"up to about {100 * found.gain:.1f} points" if found.gain > 0 else "nothing"
        results.print(
            f"\nBy an estimate from {found.rows:,} rows, the frozen encoder (--encoder frozen) would add {gain}. It "
            f"would explain about {found.slow:,.0f} texts a second, and this model {found.fast:,.0f}.",
            soft_wrap=False,
        )


def _survey(model: Model, texts: list[Any]) -> None:
    """With no figures to show, each class's share and its surest quotes let a person judge the model."""
    found, _ = model.explain(texts)
    counts = Counter(own.label for own in found)
    counts.update(dict.fromkeys(model.decider.target.choices or (), 0))
    results.print(f"\nWhat it decides for {len(texts):,} of the texts:", style="bold")
    for place, (label, count) in enumerate(counts.most_common()):
        results.print(visible(f"{count / len(found):6.1%}  {label}"), style="bold")
        surest = sorted((own for own in found if own.label == label and own.rationale), key=lambda own: -own.score)
        quotes = dict.fromkeys(" ... ".join(" ".join(s.text.split()) for s in own.rationale) for own in surest)
        for quote in list(quotes)[: _QUOTES if place < _QUOTED_CLASSES else 1]:
            results.print(visible(f'        "{quote[:100]}{"..." * (len(quote) > 100)}"'))
    results.print("", UNMEASURED, _NEXT, sep="\n", soft_wrap=False)


def _figures(judged: Model, held: list[Any]) -> None:
    figures, target = judged.held_out, judged.decider.target
    measure, share = target.wording.measure, "share of words quoted"
    if target.by_presence:
        results.print("The share counts each thing that was found, in its own text. The rest needs no quotes.")
        share += " for each thing found"
    if "teacher" in figures:
        results.print(
            visible(f"\n{stand_in(figures['teacher'])} Where no person gave a label, its answers count as true below."),
            soft_wrap=False,
        )
    later = ", which it learned from afterwards" if figures["held_out_learned"] else ""
    results.print(f"\nOn {figures['held_out_rows']:,} held-out rows{later}:", style="bold")
    views = {
        "the rationale": "accuracy",
        "the full text": "full_text_accuracy",
        "the complement": "complement_accuracy",
    }
    shown = {f"{measure} from {view}": figures[key] for view, key in views.items()}
    shown[f"{measure} of a TF-IDF baseline on the whole text"] = figures["baseline_accuracy"]
    shown |= {title[0].lower() + title[1:]: figures.get(key) for key, title in TEACHER_FIGURES.items()}
    results.print(figure_table(shown | {share: figures["share"], "flip_drop": figures["flip_drop"]}))
    if figures.get("by_class"):
        results.print("", class_table(figures["by_class"]), soft_wrap=False)
    if figures.get("trade_off"):
        results.print("\nIf a person reviews the doubtful rows (explain --accuracy):", style="bold")
        results.print(trade_off_table(figures["trade_off"]))
    results.print(recall_plot(figures))
    results.print("\nHeld-out examples:", style="bold")
    show(_examples(judged, held), context=100)


def _examples(model: Model, held: list[Any]) -> list[Any]:
    """From all over the rows, and with quotes where there are enough of those."""
    count = _CANDIDATES if model.decider.target.by_presence else EXAMPLES
    found, _ = model.explain(held[:: max(1, len(held) // count)][:count])
    records = [(own, own.to_dict()) for own in found]
    quoting = [own for own, record in records if record.get("decisions", record.get("rationale"))]
    return (quoting + [own for own in found if own not in quoting])[:EXAMPLES]
