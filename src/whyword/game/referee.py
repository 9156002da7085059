"""Judge a checkpoint on held-out rows, and calibrate it there. Human spans play no part."""

from dataclasses import dataclass

from whyword.game.decider import Decider
from whyword.game.examples import Examples
from whyword.game.players import Players
from whyword.game.selection import Selector
from whyword.game.targets import Target
from whyword.settings import Settings

MAX_FLIP_DROP = 0.03
_INTROSPECTION_STEPS = (1.0, 0.7, 0.4, 0.0)


@dataclass(frozen=True)
class Verdict:
    selector: Selector
    target: Target
    introspection: float
    loss: float
    figures: dict[str, float | None]  # For a number, "accuracy" is the share of variance explained.


def judge(
    players: Players, settings: Settings, selector: Selector, target: Target, dev: Examples, *, to_beat: float
) -> Verdict:
    """A checkpoint whose loss is below `to_beat` also takes the flip test.

    A generator that fails it hears less of the told label, down to none. The paper's generator is left as it is.
    """
    batch, coded = dev.batch, dev.coded
    for introspection in _INTROSPECTION_STEPS if settings.introspect else (0.0,):
        players.introspection.fill_(introspection)
        proposal = Decider(settings, players, selector, target).propose(batch)
        decider = Decider(settings, players, selector.calibrated(proposal.scores, batch), target)
        mask = decider.selector.select(proposal.scores, batch)
        outputs = decider.read(batch, mask)
        calibrated = target.calibrated(outputs, coded)
        accuracy, loss, flip_drop = target.quality(outputs, coded), calibrated.loss(outputs, coded), None
        if settings.introspect and loss < to_beat:
            flip_drop = accuracy - target.quality(decider.read(batch, decider.choose(batch, flip=True)), coded)
        if flip_drop is None or flip_drop <= MAX_FLIP_DROP or settings.recurrent:
            break
    left = decider.read(batch, ~mask & batch.real, "adversary") if settings.adversary else None
    figures = {
        "accuracy": accuracy,
        "full_text_accuracy": target.quality(proposal.full_outputs, coded),
        "adversary_accuracy": None if left is None else target.quality(left, coded),
        "flip_drop": flip_drop,
        "share": float(mask.sum() / batch.real.sum()),
    }
    return Verdict(decider.selector, calibrated, introspection, loss, figures)
