"""German: lemmas, parts of speech and compounds from HanTa. Nouns keep their capital, as encoders expect."""

from functools import lru_cache

from HanTa.HanoverTagger import HanoverTagger

from clsearch.text.frequency import UNLISTED, zipf
from clsearch.text.languages.lemma import Lemma, Role

_tagger = HanoverTagger("morphmodel_ger.pgz")

_LINKS = frozenset({"der", "des", "eines", "einer", "von", "vom"})
_STOP_TAGS = ("AP", "ART", "KO", "PD", "PI", "PP", "PR", "PTK", "PW", "PAV", "VA", "VM")
_STOP = frozenset(
    """aber also auch beziehungsweise bereits bzw da dann dort doch etwa etc ggf hier jedoch jetzt mehr noch
    nun schon sehr selbst so somit sowie usw wieder""".split()  # noqa: SIM905
)
_TELLING = {word: word for word in "bevor nach nicht nur ohne unter vor während zwischen".split()} | {  # noqa: SIM905
    stem + ending: stem + "e" for stem in ("all", "jed") for ending in ("e", "em", "en", "er", "es")
}
_STEM_TAGS = ("NN", "NE", "VV", "ADJ")
_LOANWORD = 3.5  # Zipf in English; "Token" is no plural of "Toke"
_LEXICALISED = 4.3  # Zipf; a compound this common, such as "Beispiel", no longer means its parts


def lemmatise(word: str, capitalised: bool) -> Lemma:
    if word in _LINKS:
        return Lemma(word, Role.LINK)
    if word in _TELLING:
        return Lemma(_TELLING[word], Role.OTHER)
    # Tagging is the slowest step, and a rare word with a capital is nearly always a noun.
    rare_noun = capitalised and zipf(word, "de") == UNLISTED
    tag = "NN" if rare_noun else _tag(word.capitalize() if capitalised else word)
    if word in _STOP or (tag.startswith(_STOP_TAGS) and zipf(word, "de") > UNLISTED):
        return Lemma(word, Role.STOP)
    if tag.startswith(("ADJ", "V", "ADV", "CARD")):
        role = Role.MODIFIER if tag.startswith("ADJ") else Role.OTHER
        return Lemma(_tagger.analyze(word, tag)[0].lower(), role)
    stem, morphemes, _ = _tagger.analyze(word, tag, taglevel=3)
    if zipf(stem, "de") == UNLISTED and zipf(word, "en") > _LOANWORD:
        stem = word
    elif len(morphemes) > 1 and morphemes[-1][0] == "en":
        if morphemes[-2][0] == "dat":  # "Daten" is no plural of "Datum" in technical text
            stem = word
        elif _ends_in_e(morphemes[-2][0]):
            return lemmatise(word[:-1], True)
    splits = len(stem) > 6 and zipf(stem, "de") < _LEXICALISED
    return Lemma(stem.capitalize(), Role.NOUN, parts=_parts(morphemes) if splits else ())


def _tag(word: str) -> str:
    """The likeliest tag, but a common noun before a name: the "s" of "des Motors" is an ending."""
    tags: list[str] = [tag for tag, _ in _tagger.tag_word(word)] or ["NE"]
    return "NN" if tags[0] in ("NE", "FM") and "NN" in tags else tags[0]


def _ends_in_e(stem: str) -> bool:
    """HanTa takes "Pumpen" for the plural of "Pump", which is rarer than "Pumpe"."""
    longer = stem + "e"
    return zipf(longer, "de") > max(zipf(stem, "de") - 0.3, UNLISTED) and _lemma(longer).lower() == longer


def _parts(morphemes: list[tuple[str, str]]) -> tuple[str, ...]:
    pieces, has_stem = [""], False
    for morpheme, tag in morphemes:
        if has_stem and len(pieces[-1]) > 2 and not tag.startswith(("FUGE", "SUF")):
            pieces.append("")
            has_stem = False
        pieces[-1] += morpheme
        has_stem |= tag.startswith(_STEM_TAGS)
    if len(pieces) < 2 or len(pieces[-1]) < 3:
        return ()
    return (*map(_front, pieces[:-1]), _lemma(pieces[-1]))


def _front(piece: str) -> str:
    """The word behind the front of a compound: "arbeits" is "Arbeit", "gleit" is "gleiten"."""
    guesses = [piece, piece.removesuffix("s"), piece + "e", piece + "en"]
    return _lemma(max(guesses, key=lambda guess: zipf(guess, "de") - 0.7 * (len(guess) > len(piece))))


@lru_cache(maxsize=2**16)
def _lemma(part: str) -> str:
    return "Daten" if part == "daten" else _tagger.analyze(part, _tag(part.capitalize()))[0]
