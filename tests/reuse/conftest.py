import random
from types import SimpleNamespace

import pytest

from clsearch import Document
from clsearch.lexicon import Lexicon
from clsearch.text.frequency import commonest

BEES = [
    "Honeybees keep their brood nest at thirty-five degrees throughout the spring.",
    "On hot afternoons the foragers fetch water from nearby ponds and spread it over the combs.",
    "Other workers stand at the entrance and fan their wings, so that the water evaporates.",
    "In winter the colony forms a tight cluster around the queen and shivers to produce heat.",
    "A strong hive burns about twenty kilograms of honey before the first willows blossom.",
]
BEES_RU = [
    "Медоносные пчёлы всю весну поддерживают в гнезде с расплодом температуру тридцать пять градусов.",
    "В жаркие дни сборщицы приносят воду из ближайших прудов и распределяют её по сотам.",
    "Другие рабочие пчёлы стоят у входа и машут крыльями, чтобы вода испарялась.",
    "Зимой колония образует плотный клубок вокруг королевы и дрожит, чтобы производить тепло.",
    "Сильный улей сжигает около двадцати килограммов мёда до того, как зацветут первые ивы.",
]
BEES_DE = [
    "Honigbienen halten ihr Brutnest den ganzen Frühling über bei fünfunddreißig Grad.",
    "An heißen Nachmittagen holen die Sammlerinnen Wasser aus nahen Teichen und verteilen es auf den Waben.",
    "Andere Arbeiterinnen stehen am Eingang und fächeln mit den Flügeln, damit das Wasser verdunstet.",
    "Im Winter bildet die Kolonie eine dichte Traube um die Königin und zittert, um Wärme zu erzeugen.",
    "Ein starkes Volk verbrennt etwa zwanzig Kilogramm Honig, bevor die ersten Weiden blühen.",
]
GLACIERS = [
    "A glacier begins where more snow falls each winter than the following summer can melt.",
    "The buried layers turn into dense blue ice, which creeps downhill under its own weight.",
    "Boulders frozen into the base scrape long parallel grooves in the bedrock of the valley.",
]
OPENING = "My grandmother ran a small bakery beside the railway station. I spent every holiday there."
CLOSING = "Nobody in our family has baked professionally since the shop closed. I still miss the smell."


@pytest.fixture(scope="session")
def lexicon():
    return Lexicon("minilm")


@pytest.fixture(scope="session")
def texts():
    words = [word for word in commonest("en", 6000)[500:] if word.isalpha()]

    def filler(sentences, seed):
        """Sentences of random English words, which repeat nothing."""
        pick = random.Random(seed).choices
        return " ".join(
            "The {} {} of the {} is {} with a {} and the {} {}.".format(*pick(words, k=7))
            for _ in range(sentences)
        )

    return SimpleNamespace(
        bees=BEES,
        translations={"ru": BEES_RU, "de": BEES_DE},
        glaciers=GLACIERS,
        source=Document("bees", " ".join(BEES)),
        essay=lambda *middle: "\n\n".join([OPENING, *middle, CLOSING]),
        filler=filler,
    )
