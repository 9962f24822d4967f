"""Libraries that only some jobs need, and that a plain install leaves out."""

from importlib import import_module
from typing import Any

from clsearch.errors import ClsearchError


def require(module: str, extra: str = "all") -> Any:
    """Import a module, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        command = f'pip install ".[{extra}]"'
        raise ClsearchError(f"this needs {module}; in the clsearch folder, run: {command}") from error
