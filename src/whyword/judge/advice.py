"""What to try when a check fails. Only changes that this model has room for are named."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from whyword.judge.boilerplate import IDENTIFIER, Line
from whyword.model.trained import Model
from whyword.scorers.architecture import architecture_of
from whyword.selection.selector import Selector
from whyword.settings import Settings


@dataclass(frozen=True)
class Advice:
    """Each public method gives the advice for one kind of failure."""

    settings: Settings
    selector: Selector
    old: bool = False  # of format 1 or 2
    exported: bool = False
    ignores_lines: bool = False

    @classmethod
    def of(cls, model: Model) -> "Advice":
        decider, ignores_lines = model.decider, len(model.reader.ignored.lines) > 0
        return cls(decider.settings, decider.selector, not model.reader.markup, model.exported, ignores_lines)

    def guessing(self) -> str:
        steps = [f"more --steps than {self.settings.steps:,}"] if self.settings.steps else []
        return "Check that these labels mean what the training labels did. " + self._train("more rows", *steps)

    def missed(self) -> str:
        spans = "more marked rows" if self.settings.supervise else "a few spans and --supervise"
        return self._train(*self._search(), *self._room(), "another --seed", spans)

    def short(self) -> str:
        return self._train(*self._search(), *self._room() or ["more rows"])

    def fixed_place(self) -> str:
        return self._train(*self._search(), *self._encoder(), *self._room(), "another --seed")

    def code(self) -> str:
        return self._train(*self._encoder(), *self._untold(), *self._larger_unit(), "another --seed")

    def cherry_picking(self) -> str:
        return self._train(*self._untold(), *self._encoder(), *self._room(), "another --seed")

    def left_behind(self) -> str:
        adversary = [] if self.settings.adversary else ["--adversary"]
        return self._train(*adversary, *self._search(), *self._room(), "another --seed")

    def junk(self) -> str:
        look = "Look at the top phrases, and name those that are not evidence with --ignore. "
        return look + self._train(*self._search(), *self._larger_unit(), "another --seed")

    def stock(self, offenders: Sequence[Line | None]) -> str:
        """The options are quoted for a shell. Lines that the training texts did not repeat have to be named."""
        lines, flags = [line for line in offenders if line is not None], []
        if lines and not self.ignores_lines:
            flags.append("--boilerplate ignore")
        if not flags or self.settings.boilerplate != "keep":
            flags += [f"--ignore={shlex.quote(line.spelled)}" for line in lines if line.plain]
        if None in offenders or not flags:
            flags.append(f"--ignore-pattern {shlex.quote(IDENTIFIER)}")
        return "If they are the evidence, all is well. Otherwise: " + self._train(" ".join(flags) + " ")

    def _train(self, *changes: str) -> str:
        listed = " or ".join(filter(None, (", ".join(changes[:-1]), changes[-1])))
        if self.old:
            said = f"Train it again with this release, as an earlier one made it. If need be, try {listed}."
        else:
            said = f"Train it again with {listed}."
        return said + " Then export it again." * self.exported

    def _room(self) -> list[str]:
        settings, keep = self.settings, self.selector.keep
        limits = {"--max-words": settings.max_words, "--pieces": settings.pieces}
        changes = [f"{flag} above {limit}" for flag, limit in limits.items() if limit]
        if isinstance(keep, int) or keep < 1:
            changes.append(f"--keep above {keep:g}" + ("" if settings.keep == "auto" else " (or auto)"))
        return changes

    def _search(self) -> list[str]:
        return [] if self.settings.selection == "exact" else ["--selection exact"]

    def _encoder(self) -> list[str]:
        return [] if architecture_of(self.settings.encoder).name == "builtin" else ["--encoder builtin"]

    def _untold(self) -> list[str]:
        return ["--no-introspect"] if self.settings.introspect else []

    def _larger_unit(self) -> list[str]:
        return {"sentence": [], "clause": ["--unit sentence"]}.get(str(self.selector.unit), ["--unit clause"])
