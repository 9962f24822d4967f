"""The two ways that bad input is reported: an error stops a job, a problem does not."""

from dataclasses import dataclass


class ClsearchError(Exception):
    """A failure that the user can mend. The message says what failed, where, and what to do."""


@dataclass(frozen=True)
class Problem:
    """One record or file that could not be taken whole, while the job went on with the rest."""

    where: str
    message: str
    id: str | None = None

    def __str__(self) -> str:
        record = f" (id {self.id})" if self.id is not None else ""
        return f"{self.where}{record}: {self.message}"
