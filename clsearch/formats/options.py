"""What a user can say about files that the files do not say themselves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class ReadOptions:
    """How to read files. The defaults recognise everything that is not ambiguous."""

    fields: Mapping[str, str] = field(default_factory=dict)
    """The column of a field: {"text": "Beschreibung"}. "A+B" joins two columns into the text."""
    id_prefix: str = ""
    """Put before every id, and before every reference that is not a DOI."""
    id_root: Path | None = None
    """The folder that files' ids are relative to; else the home folder, else the file system's root."""
    date_order: DateOrder | None = None
    """Settles 03/04/2020 where no other date of the file does."""
    encoding: str | None = None
    format: str | None = None
    """A file ending, such as "csv", that overrides the file's own."""
    sheet: str | None = None
    """The only sheet to read from workbooks."""


DEFAULTS = ReadOptions()
