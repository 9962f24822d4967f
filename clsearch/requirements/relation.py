"""Apart from the rest, so that the command line can list the relations and load nothing."""

from enum import StrEnum


class Relation(StrEnum):
    """Most urgent first."""

    CONFLICT = "conflict"
    DUPLICATE = "duplicate"
    RELATED = "related"


class Status(StrEnum):
    """A requirement's most urgent relation."""

    CONFLICT = "conflict"
    DUPLICATE = "duplicate"
    RELATED = "related"
    NEW = "new"
    """It is in no pair."""
