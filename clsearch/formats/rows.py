"""One record of a file, before its fields have a meaning."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Row:
    """Cells by header: text in CSV files and sheets ("" if empty), JSON values in other formats."""

    cells: dict[str, Any]
    location: str
    """Such as "pumps.csv:12" or "spec.xlsx[Brakes]:12"."""
    sheet: str = ""
