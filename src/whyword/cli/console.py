"""Results go to stdout; notices and progress go to stderr."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from whyword.explanation import Explanation
from whyword.progress import Progress, Reporter
from whyword.report.terminal import highlighted, visible

results = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
notices = Console(highlight=False, markup=False, emoji=False, soft_wrap=True, stderr=True)


def say(*lines: str, style: str = "") -> None:
    for line in lines:
        notices.print(Text(visible(line), style=style))


def show(explanations: Iterable[Explanation], *, context: int | None = None) -> None:
    for found in explanations:
        results.print(highlighted(found.to_dict(), brackets=results.color_system is None, context=context))


class NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.name == "whyword.choices":  # What training chose is one of its results.
            results.print(visible(record.getMessage()), soft_wrap=False)
        else:
            say(record.getMessage())


@contextmanager
def telling(least: int = logging.INFO) -> Iterator[None]:
    """Show what the library logs from this level up."""
    log = logging.getLogger("whyword")
    level = log.level
    log.setLevel(least)
    try:
        yield
    finally:
        log.setLevel(level)


@contextmanager
def training_progress() -> Iterator[Reporter]:
    """A bar with the time left in a terminal, and a line for each tenth in a log."""
    from rich import progress

    columns = [progress.TextColumn("{task.description}"), progress.BarColumn(), progress.TaskProgressColumn()]
    columns += [progress.TimeRemainingColumn(), progress.TextColumn("left")]
    with progress.Progress(*columns, console=notices, transient=True, disable=not notices.is_terminal) as bar:
        task = bar.add_task("preparing word vectors", total=None)
        logged, total = -1, 0

        def update(state: Progress) -> None:
            nonlocal logged, total
            if state.total != total or state.done < bar.tasks[0].completed:  # another piece of work
                logged, total = -1, state.total
                bar.reset(task)
            bar.update(task, description=state.stage, completed=state.done, total=state.total)
            if not notices.is_terminal and 10 * state.done // state.total > logged:
                logged = 10 * state.done // state.total
                left = bar.tasks[0].time_remaining
                say(f"{state.stage}: {state.done / state.total:.0%}" + (f", about {left:.0f} s left" if left else ""))

        yield update
