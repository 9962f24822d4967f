"""English: lemmas and parts of speech from HanTa."""

from functools import lru_cache

from HanTa.HanoverTagger import HanoverTagger

from clsearch.text.frequency import UNLISTED, zipf
from clsearch.text.languages.lemma import Lemma, Role

_tagger = HanoverTagger("morphmodel_en.pgz")

_STOP = frozenset(
    """about across again against almost along already also although am among an and another any are
    aren around as at be because been being both but by can cannot could couldn did didn do does doesn
    doing don done down eg either etc even ever for from had hadn has hasn have haven having he hence
    her here hers herself him himself his how however ie if in into is isn it its itself just ll may me
    might more most much must my myself neither no nor now off on once onto or other our ours ourselves
    out over own per quite rather re shall she should shouldn since so some such than that the their
    theirs them themselves then there thereby therefore these they this those though through thus to too
    toward towards unless until up upon us ve very via was wasn we were weren what whatever when
    whenever where whereas whereby wherein whether which while who whom whose why will with within would
    wouldn yet you your yours yourself""".split()  # noqa: SIM905
)
_TELLING = frozenset("above after all before below between during each every not only under without".split())  # noqa: SIM905
_ENDINGS = ("s", "ed", "ing", "ly", "al", "ic", "ble", "ive")
_NOUN_ODDS = 4.0  # in log-probability: "filter" and "return" are nouns often enough to head a phrase


def lemmatise(word: str, capitalised: bool) -> Lemma:
    return _lemmatise(word)


@lru_cache(maxsize=2**17)
def _lemmatise(word: str) -> Lemma:
    if word == "of":
        return Lemma(word, Role.LINK)
    if word in _TELLING:
        return Lemma(word, Role.OTHER)
    if word in _STOP:
        return Lemma(word, Role.STOP)
    if zipf(word, "en") == UNLISTED and not word.endswith(_ENDINGS):
        return Lemma(word, Role.NOUN, follows_noun=True)  # a name or a term of art, and its own lemma
    tags = _tagger.tag_word(word, casesensitive=False)
    tag, odds = tags[0] if tags else ("NN0", 0)
    lemma = _tagger.analyze(word, tag)[0].lower()
    if len(lemma) < 3 and not tag.startswith("V"):
        lemma = word
    elif lemma != word and zipf(lemma, "en") == UNLISTED < zipf(lemma + "e", "en"):
        lemma += "e"  # HanTa gives "preserv" for "preserving"
    if tag.startswith(("AJ", "ORD")) or tag == "VVN":
        return Lemma(lemma, Role.MODIFIER)
    also_noun = any(other.startswith("NN") and odds - its < _NOUN_ODDS for other, its in tags)
    if tag.startswith("AV") or (tag.startswith("V") and not also_noun):
        return Lemma(lemma, Role.OTHER)
    return Lemma(lemma, Role.NOUN, follows_noun=True)
