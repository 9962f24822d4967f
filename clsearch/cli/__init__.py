"""The command line. Every command is a thin call of the library, and imports it only when it runs."""

from clsearch.cli.app import main

__all__ = ["main"]
