"""Read what each class means, from a table or a JSON object."""

from collections.abc import Iterable
from typing import Any

from whyword.errors import InputError
from whyword.io.tables.formats import read_rows, suffix_of
from whyword.io.tables.labels import is_missing, label_key, match_labels
from whyword.io.tables.names import LABEL_NAMES, listed, plain_name
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.source import Source, source_name


def read_descriptions(source: Source, classes: Iterable[Any], notices: list[str]) -> dict[Any, str]:
    """The names get the spelling and type of the `classes` that are known already."""
    rows, classes = list(read_rows(source, ReadOptions(), notices)), list(classes)
    columns = list(dict.fromkeys(column for row in rows for column in row.values))
    names = next((c for c in columns if plain_name(c) in {*LABEL_NAMES, "name", "aspect"}), None)
    texts = next((c for c in columns if plain_name(c) in ("description", "descriptions")), None)
    entries: list[tuple[str, Any, Any]]
    is_record = names and (suffix_of(source) != ".json" or (texts and len(columns) == 2))  # A class may be "name".
    if len(rows) == 1 and not is_record:
        entries = [(rows[0].where, name, text) for name, text in rows[0].values.items()]
    elif columns == [names]:
        entries = [(row.where, row.values.get(columns[0]), "") for row in rows]
    elif (names and texts) or len(columns) == 2:
        names = names or next(column for column in columns if column != texts)
        texts = texts or next(column for column in columns if column != names)
        entries = [(row.where, row.values.get(names), row.values.get(texts)) for row in rows]
    else:
        raise InputError(
            f"{source_name(source)} has {listed(columns) or 'no rows'}. Descriptions need the columns label and "
            'description, or a JSON object such as {"billing": "charges and refunds"}.'
        )
    numbered = {type(own) for own in classes} == {int}
    found: dict[Any, str] = {}
    for where, name, text in entries:
        if is_missing(name) or isinstance(name, list | dict) or not (isinstance(text, str) or is_missing(text)):
            raise InputError(f"{where}: expected a label and its description in words, not {listed([name, text])}.")
        whole = numbered and label_key(name).removeprefix("-").isdecimal()
        (name,) = match_labels([int(label_key(name)) if whole else str(name).strip()], [*classes, *found], strict=False)
        if name in found:
            raise InputError(f"{where}: {listed([name])} is described twice. Keep one description.")
        found[name] = "" if is_missing(text) else text.strip()
    return found
