"""Generated abstracts in English, German and Russian, whose vocabulary keeps growing as real text's does.

Words are drawn by their frequencies in `wordfreq`'s long lists, a quarter of them from the document's topic.
One word in a thousand is coined. A document may cite earlier ones on its topic.
"""

import json

import numpy as np
import wordfreq

LANGUAGES = ("en", "de", "ru")
WORDS, SENTENCE = 120, 15
TOPICS, TOPIC_WORDS = 3_000, 150
COINED = 0.001


class Language:
    def __init__(self, lang):
        listed = {word: rate for word, rate in wordfreq.get_frequency_dict(lang).items() if word.isalpha()}
        self.words = np.array(list(listed), object)
        if lang == "de":  # the list is in lower case; past the commonest words, two in three stand for nouns
            nouns = np.flatnonzero(np.arange(len(listed)) % 3)[200:]
            self.words[nouns] = [word.capitalize() for word in self.words[nouns]]
        rates = np.fromiter(listed.values(), float)
        self.ladder = np.cumsum(rates / rates.sum())
        ranks = np.random.default_rng(0).uniform(np.log(300), np.log(60_000), (TOPICS, TOPIC_WORDS))
        self.topics = np.exp(ranks).astype(int)

    def texts(self, topics, random):
        shape = len(topics), WORDS
        general = np.searchsorted(self.ladder[:-1], random.random(shape))
        topical = self.topics[topics[:, None], (TOPIC_WORDS * random.random(shape) ** 2).astype(int)]
        words = self.words[np.where(random.random(shape) < 0.25, topical, general)]
        coined = random.random(shape) < COINED
        words[coined] = [a[:5] + b[-5:].lower() for a, b in random.choice(self.words, (coined.sum(), 2))]
        for row in words.tolist():
            sentences = (" ".join(row[start : start + SENTENCE]) for start in range(0, WORDS, SENTENCE))
            yield " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)


def records(count, seed=0):
    random = np.random.default_rng(seed)
    languages = [Language(lang) for lang in LANGUAGES]
    earlier = [[] for _ in range(TOPICS)]
    for start in range(0, count, 3_000):
        topics = random.integers(min(TOPICS, max(count // 50, 1)), size=(3, min(1_000, count)))
        texts = [language.texts(each, random) for language, each in zip(languages, topics, strict=True)]
        for number, topic in zip(range(start, count), topics.T.ravel().tolist(), strict=False):
            id = f"{seed}-{number}"
            year = 2000 + 25 * number // count
            yield {
                "id": id,
                "year": year,
                "references": earlier[topic][-9::3],
                "text": next(texts[number % 3]),
            }
            earlier[topic] = [*earlier[topic][-8:], id]


def write(path, count, seed=0):
    with path.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records(count, seed))
    return path
