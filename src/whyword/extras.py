"""Packages that an install may lack, and the command that brings each one."""

import os
from importlib import import_module

from whyword.errors import InputError

_EXTRA = {"onnx": "onnx", "onnxruntime": "onnx", "fastapi": "serve", "uvicorn": "serve", "ray": "ray", "pandas": "ray"}


def require(purpose: str, *packages: str) -> None:
    """Import `packages`, or say how to install them. `purpose` starts the message."""
    if "onnxruntime" in packages:  # It reports to its maker unless this is set before its import.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    for package in packages:
        try:
            import_module(package)
        except ModuleNotFoundError as error:
            command = f'pip install ".[{_EXTRA[package]}]"' if package in _EXTRA else "pip install ."
            raise InputError(
                f"{purpose} needs {error.name or package}, which is not installed. "
                f"In whyword's source folder, run: {command}"
            ) from None
