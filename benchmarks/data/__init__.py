"""The benchmark sets, built from their public repositories. docs/data.md gives their sources and terms."""

import os
from pathlib import Path

FOLDER = Path(os.environ.get("WHYWORD_DATA") or Path(__file__).parents[2] / "data")
