"""Turn bytes into text, and text into lines."""

import codecs
import io
from collections.abc import Iterable, Iterator

from charset_normalizer import from_bytes

from whyword.errors import InputError
from whyword.io.tables import limits
from whyword.io.tables.source import Source, read_blocks, source_name

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # in order of preference
_UTF8_CONTINUATIONS = bytes(range(0x80, 0xC0))
_FIX = "Save it as UTF-8, or name its encoding with --encoding."


def read_lines(source: Source, encoding: str | None, notices: list[str]) -> Iterator[str]:
    """The lines of a text file, gzipped or not, with their line ends."""
    name = source_name(source)
    return split_lines(name, decode(name, read_blocks(source), encoding, notices))


def decode(name: str, blocks: Iterable[bytes], encoding: str | None, notices: list[str]) -> Iterator[str]:
    """Decode a stream. ASCII says nothing about the encoding, so the first block with other bytes decides it."""
    decoder = _decoder(encoding) if encoding else None
    line, started = 1, False
    try:
        for block in _whole_characters(blocks):
            if decoder is None and not block.isascii():
                encoding = _encoding_of(name, block)
                decoder = _decoder(encoding)
                if encoding == "cp1252":
                    notices.append(f"Read {name} as Windows-1252. If letters look wrong, use --encoding.")
            text = decoder.decode(block) if decoder else block.decode("ascii")
            if text and not started:
                text, started = text.lstrip("\ufeff"), True
                if text.count("\0", 0, 1000) > max(1, len(text[:1000]) // 4):
                    raise InputError(f"{name} is not text, or is UTF-16 with no byte-order mark. {_FIX}")
            line += text.count("\n")
            yield text
        if decoder:
            yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        raise InputError(f"{name}, line {line}: this is not valid {encoding}. {_FIX}") from error


def split_lines(name: str, chunks: Iterable[str]) -> Iterator[str]:
    """Split at CR, LF and CRLF only. Other line breaks of Unicode are part of the text."""
    rest, number = "", 1
    for chunk in chunks:
        lines = io.StringIO(rest + chunk, newline="").readlines()
        if lines and len(lines[0]) > limits.MAX_ROW_CHARS:
            raise InputError(
                f"{name}, line {number}: the line has over {limits.MAX_ROW_CHARS:,} characters, which is the limit. "
                f"A text may have {limits.MAX_TEXT_CHARS:,}. Split it."
            )
        rest = lines.pop() if lines and not lines[-1].endswith("\n") else ""
        number += len(lines)
        yield from lines
    if rest:
        yield rest


def _encoding_of(name: str, block: bytes) -> str:
    # A block may end inside a UTF-16 character, and the mark alone says enough.
    sample = block[:2] if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else block
    # Users' texts are too messy to judge by tidiness: take every encoding that can hold these bytes.
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    possible = [encoding for encoding in _ENCODINGS if any(encoding in m.could_be_from_charset for m in matches)]
    if not possible:
        raise InputError(f"{name} is not UTF-8, UTF-16 or Windows-1252 text. {_FIX}")
    return possible[0]


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)
    except (LookupError, UnicodeError) as error:
        raise InputError(f"Unknown encoding {encoding!r}. Use a name such as utf-8, cp1251 or shift_jis.") from error
    return codecs.getincrementaldecoder(encoding)()


def _whole_characters(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut so that no block ends inside a UTF-8 character."""
    held = b""
    for block in blocks:
        if held:
            ending = len(block[:3]) - len(block[:3].lstrip(_UTF8_CONTINUATIONS))
            yield held + block[:ending]
            block = block[ending:]
        held = block
    if held:
        yield held
