"""What a language module says about one word."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol


class Role(IntEnum):
    """What a word can be in a noun phrase."""

    STOP = 0
    LINK = 1  # a stop word that a phrase runs through: "of", "des"
    NOUN = 2
    MODIFIER = 3
    OTHER = 4


@dataclass(frozen=True)
class Lemma:
    text: str
    role: Role
    follows_noun: bool = False
    """Whether it can continue a phrase straight after a noun, as a Russian genitive does."""
    parts: tuple[str, ...] = ()
    """The lemmas of a compound's parts."""


class Language(Protocol):
    def __call__(self, word: str, capitalised: bool) -> Lemma:
        """Read a lower-case word out of context, so that the answer can be kept."""
