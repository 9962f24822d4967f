"""A language is one module with a function `lemmatise`. Adding one touches nothing but `_MODULES`."""

from functools import cache, partial
from importlib import import_module

from clsearch.text.languages import generic
from clsearch.text.languages.lemma import Language, Lemma, Role

__all__ = ["Language", "Lemma", "Role", "language"]

_MODULES = {"en": "english", "de": "german", "ru": "russian"}


@cache
def language(code: str) -> Language:
    """Imported on first use, since each loads its dictionary."""
    if code not in _MODULES:
        return partial(generic.lemmatise, lang=code)
    lemmatise: Language = import_module(f"{__name__}.{_MODULES[code]}").lemmatise
    return lemmatise
