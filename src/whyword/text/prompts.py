"""What an encoder's makers say to put before a text."""

import json
import re
from contextlib import suppress
from pathlib import Path

from tokenizers import Tokenizer, processors

from whyword.text.downloads import PROMPTS, hub_name
from whyword.text.pieces import frame_of
from whyword.text.pretrained import plain_tokenizer

_E5 = re.compile(r"(?<![a-z0-9])e5-(?:small|base|large)(?!-instruct)", re.IGNORECASE)


def prompt_of(name: str, folder: Path) -> str:
    """From its sentence-transformers settings. The E5 family states its prompt only in its model cards."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stated = json.loads((folder / PROMPTS).read_bytes())
        by_use = {use.lower(): prompt for use, prompt in stated["prompts"].items()}
        if prompt := by_use.get("classification") or stated["prompts"][stated["default_prompt_name"]]:
            return "" + prompt
    return "query: " if _E5.search(f"{Path(name).name} {hub_name(folder) or folder.resolve().name}") else ""


def prompted_tokenizer(name: str, folder: Path) -> Tokenizer:
    """The encoder's tokenizer with the prompt as a part of every window's frame, which is saved with it."""
    tokenizer = plain_tokenizer(folder / "tokenizer.json")
    if prompt := tokenizer.encode(prompt_of(name, folder).rstrip(), add_special_tokens=False).ids:
        opening, closing = frame_of(tokenizer)
        marks = [
            {"id": mark, "ids": ids, "tokens": list(map(tokenizer.id_to_token, ids))}
            for mark, ids in (("opening", opening + prompt), ("closing", closing))
        ]
        tokenizer.post_processor = processors.TemplateProcessing(single="opening $A closing", special_tokens=marks)
    return tokenizer
