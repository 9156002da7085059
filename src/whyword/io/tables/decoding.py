"""Turn bytes into text, and text into lines."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain

from charset_normalizer import from_bytes

from whyword.errors import InputError
from whyword.io.tables import limits
from whyword.io.tables.source import Source, read_blocks, source_name

_ENCODINGS = ["utf_16", "cp1252"]
_FIX = "Save it as UTF-8, or name its encoding with --encoding."


def filled_lines(source: Source, encoding: str | None, notices: list[str]) -> Iterator[tuple[str, str]]:
    """(place, line) for the lines of a text file that are not blank."""
    name = source_name(source)
    lines = enumerate(split_lines(name, decode(name, read_blocks(source), encoding, notices)), 1)
    return ((f"{name}, line {number}", line.strip()) for number, line in lines if line.strip())


def decode(
    name: str, blocks: Iterator[bytes], encoding: str | None, notices: list[str], line: int = 1
) -> Iterator[str]:
    """Decode a stream. Without `encoding` it is UTF-8, unless its very first character beyond ASCII is not."""
    decoder, started, undecided = _decoder(encoding or "utf-8"), False, encoding is None
    for block in chain(blocks, [b""]):
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeError as error:
            data, at = getattr(error, "object", b""), getattr(error, "start", 0)
            if not (undecided and data[:at].isascii()):
                line += data.count(b"\n", 0, at)
                fix = "Mend or remove that line, or give the file's real encoding with --encoding."
                raise InputError(f"{name}, line {line}: this is not valid {encoding or 'UTF-8'}. {fix}") from error
            yield from decode(name, chain([data], blocks), _encoding_of(name, data, notices), notices, line)
            return
        undecided &= text.isascii()
        if text and not started:
            text, started = text.lstrip("\ufeff"), True
            if text.count("\0", 0, 1000) > max(1, len(text[:1000]) // 4):
                raise InputError(f"{name} is not text, or is UTF-16 with no byte-order mark. {_FIX}")
        line += text.count("\n")
        yield text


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


def _encoding_of(name: str, block: bytes, notices: list[str]) -> str:
    # A block may end inside a UTF-16 character, and the mark alone says enough.
    sample = block[:2] if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else block
    match = from_bytes(sample, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise InputError(f"{name} is not UTF-8, UTF-16 or Windows-1252 text. {_FIX}")
    if match.encoding == "cp1252":
        notices.append(f"Read {name} as Windows-1252. If letters look wrong, use --encoding.")
    return match.encoding


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)
    except (LookupError, UnicodeError) as error:
        raise InputError(f"Unknown encoding {encoding!r}. Use a name such as utf-8, cp1251 or shift_jis.") from error
    return codecs.getincrementaldecoder(encoding)()
