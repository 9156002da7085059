"""`whyword train`: its options, and the files that it reads."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from whyword import defaults
from whyword.cli import options, teachers
from whyword.cli.console import notices, say, telling
from whyword.deploy.workers import launched, worker_group
from whyword.errors import InputError
from whyword.extras import require


@options.reads_table(group="Rows that share it are held out together.")
def train(
    data: Annotated[
        list[str],
        Argument(metavar="DATA...", help="Tables, folders of LABEL/*.txt, or - for standard input. Later labels win."),
    ],
    out: Annotated[Path, Option(metavar="MODEL", help="The model folder to write.")],
    dev: Annotated[str | None, Option(metavar="FILE", help="Held-out rows. Default: a part of DATA.")] = None,
    *,
    unlabelled: Annotated[str | None, Option(metavar="FILE", help="More texts like DATA's, without labels.")] = None,
    descriptions: Annotated[
        str | None, Option(metavar="FILE", help="What each class means: a table of label and description, or JSON.")
    ] = None,
    teacher: teachers.Name = None,
    teacher_column: teachers.Columns = None,
    reading: options.Reading,
    keep: Annotated[
        str, Option(metavar="SIZE", help="Mean rationale size: a share (0.2), a word count (8), or auto.")
    ] = defaults.KEEP,
    unit: Annotated[str, Option(help="What a quote is made of: word, clause, sentence, or auto.")] = defaults.UNIT,
    background: Annotated[
        str | None, Option(metavar="CLASS", help="The class that means nothing was found, and needs no quotes.")
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="PHRASE", help="Words that are not evidence, in any case. Repeat it for more.")
    ] = None,
    ignore_pattern: Annotated[list[str] | None, Option(metavar="REGEX", help="The same, as a Python pattern.")] = None,
    ignore_file: Annotated[list[Path] | None, Option(metavar="FILE", help="Phrases to ignore, one a line.")] = None,
    boilerplate: Annotated[
        str, Option(help="Lines that recur across texts: ignore, keep, or auto, which asks where much hangs on them.")
    ] = defaults.BOILERPLATE,
    max_words: Annotated[int | None, Option(help="The most words in any rationale.")] = None,
    pieces: Annotated[int | None, Option(help="The most quotes in any rationale.")] = None,
    adversary: Annotated[bool | None, Option(help="A third player reads what was left unquoted. Default: on.")] = None,
    introspect: Annotated[bool | None, Option(help="The generator is told the likely label. Default: on.")] = None,
    class_weight: Annotated[
        str, Option(help="auto, balanced for equal priors, or none for the data's own.")
    ] = defaults.CLASS_WEIGHT,
    vectors: Annotated[str | None, Option(help="A hub name, a folder, a GloVe file, or corpus (no download).")] = None,
    encoder: Annotated[
        str | None,
        Option(help="ngrams, builtin, frozen, lstm, gru, or a Hugging Face name or folder. Default: follows DATA."),
    ] = None,
    preset: Annotated[str | None, Option(help="paper, for the published architecture and training.")] = None,
    regression: Annotated[bool, Option("--regression", help="The label is a number to predict.")] = False,
    supervise: Annotated[
        bool, Option("--supervise", help="Also learn from the human spans in DATA.")
    ] = defaults.SUPERVISE,
    seed: Annotated[int, Option(help="The same seed gives the same model.")] = defaults.SEED,
    resume: Annotated[bool, Option("--resume", help="Insist on continuing the unfinished run for MODEL.")] = False,
    cache: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Keeps what the frozen encoder read, for the next run. Keep it private."),
    ] = None,
    device: options.Device = defaults.DEVICE,
    steps: Annotated[int | None, Option(help="Training steps. Default: follows the data's size.")] = None,
    batch_size: Annotated[int | None, Option(help="The most rows in a step.")] = None,
    learning_rate: Annotated[float | None, Option(help="Adam's rate.")] = None,
    policy_rate: Annotated[float | None, Option(help="Adam's rate for what only the reward trains.")] = None,
    hidden: Annotated[int | None, Option(help="The width of the recurrent encoder's two directions together.")] = None,
    selection: Annotated[str | None, Option(help="exact, independent or random.")] = None,
    reward: Annotated[str | None, Option(help="likelihood, accuracy (the paper's) or authors (their code's).")] = None,
    corpus_vectors: Annotated[bool | None, Option(help="Join --vectors with ones learned from DATA.")] = None,
    balance: Annotated[bool, Option("--balance", help="Cut a beer file's larger class to the smaller's size.")] = False,
) -> None:
    """Train a model on texts with labels, descriptions of the classes, a teacher, or any mix of those."""
    arguments = dict(locals())
    from whyword.cli.training_files import read_training_files
    from whyword.saving.store import check_destination
    from whyword.settings import Settings

    given = {name: arguments[name] for name in Settings.model_fields if arguments[name] is not None}
    given |= {"keep": _size(keep), "class_weight": None if class_weight.lower() == "none" else class_weight}
    given["ignore"] = _ignored(ignore or [], ignore_pattern or [], ignore_file or []) or None
    Settings.resolve(**given)
    leads = launched().leads
    if leads:
        check_destination(out)

    reading |= {"regression": regression, "balance": balance, "seed": max(seed, 0)}
    files = read_training_files(
        data, reading, dev=dev, unlabelled=unlabelled, descriptions=descriptions, teacher=teacher, spans=supervise
    )
    if leads:
        say(*files.notices)
    if background is not None:
        given["background"] = files.class_named(background)

    require("Training", "torch")
    from whyword import RationaleClassifier, RationaleRegressor
    from whyword.cli.training_run import train_and_save

    kind = RationaleRegressor if regression else RationaleClassifier
    with worker_group(device) as worker, telling():
        estimator = kind(**given, device=worker.device, random_state=seed)
        taught = teachers.open_teacher(
            teacher, teacher_column, data[0], reading, regression=regression, device=worker.device
        )
        extras: dict[str, Any] = files.extras | {"teacher": taught, "cache": cache}
        if leads:
            train_and_save(estimator, files.texts, files.labels, out, resume=resume, **extras)
        else:
            with notices.capture():  # The others train in silence.
                estimator.fit(files.texts, files.labels, **extras)


def _ignored(phrases: list[str], patterns: list[str], files: list[Path]) -> list[Any]:
    entries: list[Any] = list(phrases)
    for file in files:
        try:
            content = file.read_bytes()
            lines = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "save it as UTF-8 text"
            raise InputError(f"--ignore-file {file} cannot be read: {cause}.") from None
        entries += filter(None, map(str.strip, lines))
    for pattern in patterns:
        try:
            entries.append(re.compile(pattern))
        except (re.error, RecursionError, OverflowError) as error:
            raise InputError(
                f"--ignore-pattern {pattern} is no pattern: {error}. For plain words, use --ignore."
            ) from None
    return entries


def _size(keep: str) -> int | float | str:
    if keep.lower() == "auto":
        return "auto"
    try:
        if keep.endswith("%"):
            return float(keep[:-1]) / 100
        return int(keep) if keep.isdecimal() else float(keep)
    except ValueError:
        raise InputError(f"--keep {keep} is not a share (0.2), a number of words (8) or auto.") from None
