"""Any other language: lemmas from simplemma where it has them, and stop words by frequency."""

from clsearch.text.frequency import zipf
from clsearch.text.languages.lemma import Lemma, Role

_FUNCTION_WORD = 6.0  # Zipf: once in a thousand words


def lemmatise(word: str, capitalised: bool, lang: str) -> Lemma:
    import simplemma
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if zipf(word, lang) >= _FUNCTION_WORD:
        return Lemma(word, Role.STOP)
    lemma = simplemma.lemmatize(word, lang).lower() if lang in SUPPORTED_LANGUAGES else word
    # With no parts of speech, any run of content words counts as a noun phrase.
    return Lemma(lemma, Role.NOUN, follows_noun=True)
