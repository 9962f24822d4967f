"""The ways to score two texts. Apart from `compare`, so the command line lists them and loads nothing."""

from enum import StrEnum

from clsearch.errors import ClsearchError


class Measure(StrEnum):
    ISTS = "ists"
    COSINE = "cosine"
    """Of sentence vectors."""
    MEAN = "mean"
    """The cosine of the means of word vectors."""
    SIF = "sif"
    """Smooth inverse frequency: the same, with rare words weighted up and the common component removed."""
    WMD = "wmd"
    """Word Mover's Distance, turned into a similarity."""

    @property
    def of_words(self) -> bool:
        """Whether vectors of words are all that it needs."""
        return self not in (Measure.ISTS, Measure.COSINE)

    @classmethod
    def named(cls, name: str) -> "Measure":
        try:
            return cls(name)
        except ValueError:
            raise ClsearchError(f"there is no measure {name!r}; choose from {', '.join(cls)}") from None
