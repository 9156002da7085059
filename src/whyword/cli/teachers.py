"""The --teacher options that `train` and `evaluate` share."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from whyword.cli.options import Reading
from whyword.errors import InputError
from whyword.extras import require

if TYPE_CHECKING:
    from whyword.teaching.teacher import Teacher

Name = Annotated[
    str | None,
    Option(metavar="NAME", help="A Hugging Face classifier's name or folder, or a table of texts and answers."),
]
Columns = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="The teacher's column of labels, of confidences, or of one class's probabilities."),
]


def open_teacher(
    name: str | None, columns: list[str] | None, data: str, reading: Reading, *, regression: bool, device: str
) -> "Teacher | None":
    """Where DATA is the teacher's table too, it is read with the same options. --decimal holds for any table."""
    if columns and not (name and Path(name).expanduser().is_file()):
        raise InputError("--teacher-column names a column of a table, so give that table's file as --teacher.")
    if name is None:
        return None
    from whyword.teaching.sources import named_teacher

    if not Path(name).expanduser().is_file():
        require("A Hugging Face teacher", "torch")
    joined = reading["text"] if isinstance(reading.get("text"), list) else reading.get("usual_text", ())
    same = Path(name).resolve() == Path(data).resolve()
    shared: Any = reading if same else {"decimal": reading.get("decimal"), "usual_text": joined}
    options = {key: value for key, value in shared.items() if key != "regression"}
    teacher = named_teacher(name, regression=regression, device=device, columns=columns or (), **options)
    return replace(teacher, exact_labels=bool(reading.get("exact_labels")))
