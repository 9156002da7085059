"""Label Studio tasks with our decisions as predictions, and the labelling config whose names they use.

Its editor counts code points, as Python does. `label_studio_export` reads the corrected tasks back.
"""

from collections.abc import Iterable, Mapping
from typing import IO, Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from whyword.explanation import SIDES
from whyword.io.decisions import Questions, found, lowest_score
from whyword.io.labelling.own_output import TRUTHS
from whyword.io.output import as_json
from whyword.io.spans.label_studio_names import DECIDES, PICTURED, aspect_control
from whyword.io.spans.sides import EVIDENCE, named_spans, own_columns, sides
from whyword.io.tables.names import name_aside
from whyword.report.wording import predicts_number

# In a flat export these would stand beside the corrections, and `evaluate` would prefer them.
_SET_ASIDE = {
    **dict.fromkeys(TRUTHS, "input_label"),
    **{f"human_{name}": f"input_{name}" for name in ("rationales", "rationale", "rationale_pair")},
}
Result = tuple[str, str, str, dict[str, Any]]  # the control, the text that it is for, its type and its value


def write_label_studio(
    records: Iterable[Mapping[str, Any]], stream: IO[str], questions: Questions | None = None
) -> None:
    """One JSON list, which is what Label Studio imports, written a task at a time."""
    stream.write("[\n")
    for number, record in enumerate(records):
        task = _task(record) if questions is None else _several_task(record, questions)
        stream.write(f"{',' if number else ' '}{as_json(task)}\n")
    stream.write("]\n")


def labelling_config(classes: list[Any] | None, parts: int) -> str:
    """For a model of these classes, or else of a number, with `parts` texts in a row."""
    view = Element("View")
    for side in SIDES[:parts]:
        labels = SubElement(view, "Labels", name=f"rationale{side}", toName=f"text{side}")
        SubElement(labels, "Label", value=EVIDENCE, background="#e0a800")
        SubElement(view, "Text", name=f"text{side}", value=f"$text{side}")
    if classes:
        _offer(
            SubElement(view, "Choices", name="label", toName="text", choice="single-radio", required="true"), classes
        )
    else:  # Without a step, any number passes. Older versions refuse every number under step="any".
        SubElement(view, "Number", name="label", toName="text", required="true")
    return _xml(view)


def several_config(questions: Questions) -> str:
    """No choice is required, since a text may have nothing."""
    view = Element("View")
    _offer(SubElement(view, "Labels", name="rationale", toName="text"), questions.names, "Label")
    SubElement(view, "Text", name="text", value="$text")
    if questions.classes is None:
        _offer(SubElement(view, "Choices", name="label", toName="text", choice="multiple"), questions.names)
    for aspect, classes in zip(questions.names, questions.classes or (), strict=False):
        SubElement(view, "Header", value=_shown(aspect))
        control = {"name": aspect_control(aspect), "toName": "text", "choice": "single", "showInline": "true"}
        _offer(SubElement(view, "Choices", control), classes)
    return _xml(view)


def _offer(control: Element, names: list[Any], tag: str = "Choice") -> None:
    """The alias is what gets stored."""
    for name in map(_stored, names):
        SubElement(control, tag, {"value": _shown(name)} | ({} if _shown(name) == name else {"alias": name}))


def _stored(name: Any) -> str:
    return str(name).translate(PICTURED)


def _shown(name: Any) -> str:
    """A $ in a value starts a variable."""
    return _stored(name).replace("$", "＄")


def _xml(view: Element) -> str:
    indent(view)
    return tostring(view, encoding="us-ascii").decode().replace("\x7f", "&#127;")


def _task(record: Mapping[str, Any]) -> dict[str, Any]:
    label = record["label"]
    decision = ("number", {"number": label}) if predicts_number(record) else ("choices", {"choices": [_stored(label)]})
    results: list[Result] = [("label", "text", decision[0], decision[1])]
    results += [_region(side, span, EVIDENCE) for side, _, spans in sides(record) for span in spans]
    return _predicted(_data(record), results, record["score"])


def _several_task(record: Mapping[str, Any], questions: Questions) -> dict[str, Any]:
    ticks: dict[str, list[str]] = {}
    for own in found(record):
        control = aspect_control(own["aspect"]) if "aspect" in own else "label"
        ticks.setdefault(control, []).append(_stored(own["label"]))
    results: list[Result] = [(control, "text", "choices", {"choices": own}) for control, own in ticks.items()]
    results += [_region("", span, span["label"]) for span in named_spans(record)]
    return _predicted(_data(record) | {DECIDES: questions.kind}, results, lowest_score(record))


def _data(record: Mapping[str, Any]) -> dict[str, Any]:
    data = {f"text{side}": record[f"text{side}"] for side in SIDES if f"text{side}" in record} | own_columns(record)
    taken = set(_SET_ASIDE.values())  # A column that has such a name is no truth. It may hold earlier predictions.
    data = {name_aside(key, data) if key in taken else key: value for key, value in data.items()}
    return data | {aside: record[name] for name, aside in _SET_ASIDE.items() if name in record}


def _region(side: str, span: Mapping[str, Any], label: str) -> Result:
    value = {key: span[key] for key in ("start", "end", "text")} | {"labels": [_stored(label)]}
    return f"rationale{side}", f"text{side}", "labels", value


def _predicted(data: dict[str, Any], results: list[Result], score: float | None) -> dict[str, Any]:
    result = [
        {"id": f"whyword{number}", "from_name": control, "to_name": shown, "type": kind, "value": value}
        for number, (control, shown, kind, value) in enumerate(results)
    ]
    scored = {} if score is None else {"score": score}
    return {"data": data, "predictions": [{"model_version": "whyword", "result": result} | scored]}
