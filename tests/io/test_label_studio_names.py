"""A label's control characters never reach a config, and come back from an export."""

import io
import json
from xml.etree import ElementTree

from whyword import read_table
from whyword.io.decisions import Questions
from whyword.io.spans.label_studio import labelling_config, several_config, write_label_studio

ODD = "red\x1b[31m $5\x7f"


def test_a_control_character_in_a_label(write):
    write_label_studio([{"text": "Fine.", "label": ODD, "score": 0.9, "rationale": []}], stream := io.StringIO())
    (task,) = json.loads(stream.getvalue())
    (chosen,) = task["predictions"][0]["result"][0]["value"]["choices"]
    for config in (labelling_config([ODD], 1), *map(several_config, (Questions([ODD]), Questions([ODD], [[ODD]])))):
        assert config.replace("\n", "").isprintable()
        assert [own.get("alias") for own in ElementTree.fromstring(config).iter("Choice")] == [chosen]
    assert read_table(write("a.json", json.dumps([task | {"annotations": task["predictions"]}]))).labels == [ODD]
