"""An invented literature in three languages, whose subjects, fashions and classics are known."""

import random
import uuid

import pytest

from clsearch import Document, Index

SUBJECTS = {
    "sea": {
        "en": "ship ocean island fish harbour wave captain storm coast sailor",
        "de": "Schiff Ozean Insel Fisch Hafen Welle Kapitän Sturm Küste Matrose",
        "ru": "корабль океан остров рыба гавань волна капитан шторм побережье моряк",
    },
    "health": {
        "en": "doctor hospital blood patient virus heart disease vaccine pain surgeon",
        "de": "Arzt Klinik Blut Patient Virus Herz Krankheit Vakzin Schmerz Chirurg",
        "ru": "врач больница кровь пациент вирус сердце болезнь вакцина боль хирург",
    },
    "money": {
        "en": "bank tax price market debt profit salary budget credit inflation",
        "de": "Bank Steuer Preis Markt Schuld Gewinn Gehalt Budget Kredit Inflation",
        "ru": "банк налог цена рынок долг прибыль зарплата бюджет кредит инфляция",
    },
}
AND = {"en": " and the ", "de": " und nicht ", "ru": " и "}
ROBOT = {"en": "robot", "de": "Roboter", "ru": "робот"}
GOLD = {"en": "gold", "de": "Gold", "ru": "золото"}


def _write_literature():
    """Papers cite recent ones that share their words, above all those with gold. Robots come in 2011."""
    chance, documents, known = random.Random(0), [], []
    for year in range(2003, 2013):
        earlier = list(known)
        for number in range(36):
            subject, lang = list(SUBJECTS)[number % 3], ("en", "en", "de", "ru")[number % 4]
            places, golden = chance.sample(range(10), 4), chance.random() < 0.25
            words = [SUBJECTS[subject][lang].split()[place] for place in places] * 2
            words += [GOLD[lang]] * 2 * golden + [ROBOT[lang]] * 2 * (year >= 2011 and number < 12)
            chance.shuffle(words)
            weights = [
                (subject == theirs) * len({*places} & {*held}) ** 3 * (1 + 7 * gold) / (year - then) ** 2
                for _, theirs, held, gold, then in earlier
            ]
            cited = chance.choices([each[0] for each in earlier], weights, k=5) if any(weights) else []
            id, text = f"{subject}-{year}-{number}", AND[lang].join(words) + "."
            metadata = {"subject": subject, "golden": golden}
            documents.append(Document(id, text, "", lang, str(year), tuple(sorted({*cited})), metadata))
            known.append((id, subject, places, golden, year))
    return documents


@pytest.fixture(scope="session")
def papers():
    return _write_literature()


@pytest.fixture(scope="session")
def indexed(store):
    """Makes an index of some documents, on each store."""

    def make(documents):
        index = Index(store, f"test-{uuid.uuid4().hex}", model="minilm")
        assert not index.add(documents).problems
        return index

    return make


@pytest.fixture(scope="session")
def literature(indexed, papers):
    """Tests may store scores in it, but no topics and no profile."""
    return indexed(papers)
