"""Russian: lemmas, parts of speech and cases from pymorphy3."""

import re

from pymorphy3 import MorphAnalyzer

from clsearch.text.languages.lemma import Lemma, Role

_morphology = MorphAnalyzer()
_CYRILLIC = re.compile("[\u0400-\u04ff]+")

_STOP_TAGS = frozenset({"PREP", "CONJ", "PRCL", "NPRO", "INTJ", "PRED", "Apro", "Ques", "Dmns"})
_STOP = frozenset(
    """более быть должен должный др еще затем иметь менее мочь смочь однако очень поэтому стать также уже
    являться""".split()  # noqa: SIM905
)
_TELLING = frozenset("без весь до каждый между над не перед под после только".split())  # noqa: SIM905
_MODIFIER_TAGS = frozenset({"ADJF", "PRTF"})
# The dictionary's likeliest reading of these forms is wrong in technical text.
_NOUNS = {"данные": "данные", "данных": "данные", "данными": "данные", "данным": "данные"}


def lemmatise(word: str, capitalised: bool) -> Lemma:
    if word in _NOUNS:
        return Lemma(_NOUNS[word], Role.NOUN, follows_noun=word == "данных")
    if not _CYRILLIC.fullmatch(word):  # pymorphy3 fails on letters that Unicode gives no name
        return Lemma(word, Role.NOUN)
    readings = _morphology.parse(word)
    best = readings[0]
    lemma = best.normal_form.replace("ё", "е")
    grammemes = best.tag.grammemes
    if lemma in _TELLING:
        return Lemma(lemma, Role.OTHER)
    if lemma in _STOP or grammemes & _STOP_TAGS:
        return Lemma(lemma, Role.STOP)
    genitive = any("gent" in reading.tag.grammemes for reading in readings)
    if grammemes & _MODIFIER_TAGS:
        return Lemma(lemma, Role.MODIFIER, follows_noun=genitive)
    if grammemes & {"NOUN", "UNKN"}:
        return Lemma(lemma, Role.NOUN, follows_noun=genitive)
    return Lemma(lemma, Role.OTHER)
