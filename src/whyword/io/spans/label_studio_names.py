"""The names by which our tasks of several decisions are known again in an export."""

import re
from urllib.parse import unquote

DECIDES = "whyword_decides"  # in a task's data: labels or aspects. An annotation with no choice does not show which.
_ASPECT = "whyword_aspect_"
# XML cannot hold most control characters, so in a label each goes out as its picture, such as ␛, and comes back.
PICTURED = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"}
UNPICTURED = {picture: code for code, picture in PICTURED.items()}


def aspect_control(aspect: object) -> str:
    """The name of an aspect's choices. Signs such as $ and @ mean something in a config, so they are spelled out."""
    return _ASPECT + re.sub(r"\W", lambda sign: "".join(f"%{byte:02X}" for byte in sign[0].encode()), str(aspect))


def aspect_of(control: str) -> str | None:
    return unquote(control.removeprefix(_ASPECT)) if control.startswith(_ASPECT) else None
