"""The defaults that the settings, the estimators and the command line share. No imports, so `--help` is instant."""

from typing import Final

KEEP: Final = "auto"
CLASS_WEIGHT: Final = "auto"
VECTORS: Final = "intfloat/e5-small-v2"
MULTILINGUAL_VECTORS: Final = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENCODER: Final = "auto"
UNIT: Final = "auto"
BOILERPLATE: Final = "auto"
SUPERVISE: Final = False
DEVICE: Final = "cpu"
SEED: Final = 0
