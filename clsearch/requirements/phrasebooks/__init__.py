"""The words that requirements hinge on. A language is one module with a `PHRASEBOOK`."""

from clsearch.requirements.phrasebooks import english, german, russian
from clsearch.requirements.phrasebooks.phrasebook import Cue, Phrasebook, Tag

PHRASEBOOKS = {"en": english.PHRASEBOOK, "de": german.PHRASEBOOK, "ru": russian.PHRASEBOOK}

__all__ = ["PHRASEBOOKS", "Cue", "Phrasebook", "Tag"]
