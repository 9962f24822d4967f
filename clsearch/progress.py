"""How the library reports long work. Only the CLI draws it."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with what is being done, how many steps are done, and their total if it is known."""


def silent(task: str, done: int, total: int | None) -> None:
    """The callback of a caller who does not want progress."""
