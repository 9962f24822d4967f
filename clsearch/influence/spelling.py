"""How a synset, or a phrase of two, is written in each language of a corpus."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np

from clsearch.arrays import Places
from clsearch.errors import ClsearchError
from clsearch.influence.corpus import Corpus
from clsearch.influence.synsets import Codes
from clsearch.stores import View
from clsearch.text.terms import PAIR, spelled

_EXAMPLES = 4  # documents read for each term and language


@dataclass(frozen=True)
class Spelling:
    code: str
    """The synset's code, or a phrase's two, joined by "+"."""
    words: dict[str, str]
    """By language, the corpus's commonest first: the usual lemma, or a phrase's usual wording."""

    @property
    def name(self) -> str:
        return next(iter(self.words.values()))

    @classmethod
    def of(cls, view: View, corpus: Corpus, columns: Places) -> dict[int, Self]:
        """For each of some columns of the corpus."""
        wanted = _examples(corpus, columns)
        ids = [corpus.ids[place] for place in wanted]
        documents, analyses = view.documents(ids), view.analyses(ids)
        synsets = Codes.read(view, analyses.values())
        codes: dict[int, str] = {}
        seen: defaultdict[tuple[int, str], Counter[str]] = defaultdict(Counter)
        for id, held in zip(ids, wanted.values(), strict=True):
            if id not in documents or id not in analyses:
                continue
            analysis, text = analyses[id], documents[id].content
            keys, firsts, lasts = synsets.occurrences(analysis)
            for column in held:
                here = keys == corpus.keys[column]
                for first, last in zip(firsts[here].tolist(), lasts[here].tolist(), strict=True):
                    rows = synsets.terms.rows(analysis.ids[analysis.tokens[sorted({first, last})]])
                    codes[column] = PAIR.join(sorted(synsets.terms.synsets[rows]))
                    phrase = " ".join(text[analysis.starts[first] : analysis.ends[last]].split())
                    word = spelled(synsets.terms.terms[rows[0]])
                    seen[column, analysis.lang][word if first == last else _cased(phrase, analysis.lang)] += 1
        if len(codes) < len(np.unique(columns)):
            raise ClsearchError("documents of the index have changed since it was read; run this again")
        return {
            column: cls(
                code,
                {
                    lang: seen[column, lang].most_common(1)[0][0]
                    for lang in corpus.tongues
                    if seen[column, lang]
                },
            )
            for column, code in codes.items()
        }


def _examples(corpus: Corpus, columns: Places) -> dict[int, list[int]]:
    """The latest documents of each language that hold each column, with the columns to look for in them."""
    columns = np.unique(columns)
    holders = corpus.holds[:, columns].T.tocsr()
    wanted = defaultdict(list)
    for row, column in enumerate(columns.tolist()):
        places = holders.indices[holders.indptr[row] : holders.indptr[row + 1]]
        for lang in corpus.tongues:
            for place in places[corpus.languages[places] == lang][-_EXAMPLES:].tolist():
                wanted[place].append(column)
    return wanted


def _cased(phrase: str, lang: str) -> str:
    """Without the capitals of a title. German needs its own."""
    return (
        phrase
        if lang == "de"
        else " ".join(word.lower() if word.istitle() else word for word in phrase.split())
    )
