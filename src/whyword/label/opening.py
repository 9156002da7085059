"""Open DATA, the folder and a starting model as one session."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from whyword.disk.atomic import locked
from whyword.errors import InputError
from whyword.io.tables import Table
from whyword.label.answers import choices_of
from whyword.label.project import Project
from whyword.label.session import Session
from whyword.label.store import IGNORE, LABELS, MODEL, SETUP
from whyword.tasks import task_of

_INHERITED = ("keep", "unit", "background", "boilerplate", "max_words", "pieces", "vectors")


@contextmanager
def own_folder(folder: Path, data: str) -> Iterator[None]:
    """Refuses a folder in which the page would overwrite something of the user's, or which another process has."""
    source, place = Path(os.path.realpath(data)), Path(os.path.realpath(folder))
    if (
        source in (place / name for name in (LABELS, SETUP, IGNORE))
        or place.is_relative_to(source)
        or (place / MODEL) in source.parents
    ):
        raise InputError(f"The page would write into {data}, which it never does. Choose another --out.")
    if os.path.lexists(folder / MODEL) and not ((folder / SETUP).exists() or (folder / LABELS).exists()):
        raise InputError(f"The page would replace {folder / MODEL}, which it did not make. Choose another --out.")
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(folder, wait=False))
        except TimeoutError:
            raise InputError(f"Another whyword label is using {folder}. Use its page, or stop it first.") from None
        except OSError as error:
            raise InputError(f"Cannot use {folder} as a folder: {error.strerror}. Choose another --out.") from None
        yield


def open_session(table: Table, folder: Path, settings: dict[str, Any], start: Any = None, path: str = "") -> Session:
    """`start` is the estimator that was loaded from `path`. `settings` win over its own."""
    if not table:
        raise InputError("The table has no text to label. Check the file, or name its column with --text.")
    (task_of(table.texts) if start is None else start.model_.reader.task).check(table.texts)
    project = Project(table, folder)
    if start is None:
        project.settle(model=None)
        return Session(project, {"encoder": "ngrams"} | settings)
    params, target = start.get_params(), start.model_.decider.target
    if not target.scored:
        raise InputError("This model predicts a number, and the page is for classes. Leave out --model.")
    kind = target.kind if target.kind in ("labels", "aspects") else "label"
    if kind == "aspects":
        aspects = zip(target.questions, target.classes, strict=True)
        classes = [(str(aspect), str(name)) for aspect, own in aspects for name in own]
    else:
        classes = choices_of(list(target.choices))
    entries = params["ignore"] or ()
    phrases = [" ".join(entry.split()) for entry in entries if isinstance(entry, str)]
    project.settle(kind, classes, phrases if project.setup.get("model") != path else (), model=path)
    inherited = {
        name: params[name] for name in _INHERITED if params[name] != "auto" and not str(params[name]).startswith("./")
    }
    inherited["ignore"] = [entry for entry in entries if isinstance(entry, re.Pattern)]
    return Session(project, inherited | {"encoder": "ngrams"} | settings, (set(classes), set(phrases)))
