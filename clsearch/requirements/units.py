"""Units of measure, as three languages write them. Pint does the converting."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from clsearch.extras import require
from clsearch.requirements.phrasebooks import PHRASEBOOKS, Phrasebook

# Pint also reads "links", "points" and "are" as units, and "das" as ten seconds.
_PLAIN = """minute hour day week month year inch foot yard mile pound ounce gallon metric_ton percent ppm
    degree degree_Celsius degree_Fahrenheit kelvin decibel decibelmilliwatt knot mile_per_hour
    kilometer_per_hour revolutions_per_minute pound_force_per_square_inch horsepower micron pixel EUR USD
    RUB""".split()  # noqa: SIM905
_PREFIXED = """second meter gram liter ampere volt watt ohm hertz pascal bar newton joule farad henry tesla
    lux lumen candela radian sievert watt_hour ampere_hour volt_ampere bit byte baud""".split()  # noqa: SIM905
_PREFIXES = "pico nano micro milli centi hecto kilo mega giga tera kibi mebi gibi tebi".split()  # noqa: SIM905
_SPELLINGS = {
    "Nm": "newton*meter", "kNm": "kilonewton*meter", "KB": "kB", "kb": "kB", "mb": "MB", "gb": "GB",
    "Mb": "Mbit", "Gb": "Gbit", "dBA": "dB", "db": "dB", "hz": "Hz", "khz": "kHz", "mhz": "MHz",
    "ghz": "GHz", "kw": "kW", "v": "V", "VDC": "V", "VAC": "V", "%": "percent", "°": "degree", "°C": "degC",
    "°F": "degF", "C": "degC", "F": "degF", "°c": "degC", "€": "EUR", "$": "USD", "₽": "RUB", "Ω": "ohm",
    "MS": "ms", "MM": "mm", "S": "s", "M": "m", "H": "h",
}  # fmt: skip
_WORDS = frozenset({"a", "am", "pm", "PM", "AM", "um", "in", "d", "D", "T"})
_RUSSIAN_WORD = re.compile(r"\s?[ва]\s+\w")  # in lower case and before a word, no volt and no ampere

_TOKEN = r"(?:°\s?[cfс](?!\w)|[%°℃℉€$₽]|[^\W\d_]++(?:[·⋅*][^\W\d_]++)?(?:\^?[23](?!\w))?)"
_ONE_TO_THREE = [re.compile(rf"[\s-]?({_TOKEN}(?:(?:\.?\s|[/-]){_TOKEN}){{{more}}})") for more in (2, 1, 0)]
_POWER = re.compile(r"(.+?)\^?([23²³])")


@dataclass(frozen=True)
class Unit:
    """A value in this unit is `value * scale + offset` in the base units that `kind` names."""

    kind: str
    scale: float = 1.0
    offset: float = 0.0


def read_unit(text: str, cased: str, at: int, book: Phrasebook) -> tuple[Unit, int] | None:
    """The unit that follows a number ending at `at`, and where it ends. `text` is `cased` in lower case."""
    name, end = _named(text, cased, at, book) or ("", at)
    # What is counted may stand before the rate: "100 requests per second".
    if rate := _rate(book, counted=not name).match(text, end):
        per = _named(text, cased, rate.end(), book)
        if per and (rate["slash"] or _unit(per[0]).kind == "second" or (name and rate[0].strip()[0] == "p")):
            name, end = f"({name or 1})/({per[0]})", per[1]
    return (_unit(name), end) if name else None


def currency(sign: str) -> Unit | None:
    return _unit(_SPELLINGS[sign]) if sign in ("$", "€", "₽") else None


@cache
def _rate(book: Phrasebook, counted: bool) -> re.Pattern[str]:
    things = r"(?:\s[^\W\d_]++){0,2}?" if counted else ""
    return re.compile(rf"{things}(?:\s?(?P<slash>/)|\s(?:{book.per})(?=\s))")


def _named(text: str, cased: str, at: int, book: Phrasebook) -> tuple[str, int] | None:
    """Pint's name for the longest run of words here that is a unit."""
    for pattern in () if _RUSSIAN_WORD.match(cased, at) else _ONE_TO_THREE:
        if (found := pattern.match(text, at)) and (name := _name(cased[found.start(1) : found.end()], book)):
            return name, found.end()
    return None


@lru_cache(maxsize=2**16)
def _name(written: str, book: Phrasebook) -> str | None:
    written = unicodedata.normalize("NFKC", written).replace("° ", "°")
    lower = written.lower()
    if written in _SPELLINGS:
        return _SPELLINGS[written]
    for each in dict.fromkeys([book, PHRASEBOOKS["en"]]):
        if name := each.units.meaning(lower):
            return name
    for prefix, meaning in book.prefixes.items():
        if (lower if len(prefix) > 2 else written).startswith(prefix):
            name = book.units.meaning(lower[len(prefix) :])
            if name and name.partition("*")[0] in _PREFIXED:
                return meaning + name
    if (power := _POWER.fullmatch(written)) and (name := _name(power[1], book)):
        return f"({name})**{power[2]}"
    if len(factors := re.split("[·⋅*]", written)) == 2 and all(
        names := [_name(each, book) for each in factors]
    ):
        return "*".join(map(str, names))
    if not written.isalpha() or written in _WORDS:
        return None
    # Symbols are told apart by case, "mW" from "MW"; a name or a first capital is not.
    spellings = [written, written[0].lower() + written[1:], written[0] + lower[1:], lower]
    return next(filter(None, map(_pint_name, spellings if len(written) > 1 else [written])), None)


def _pint_name(word: str) -> str | None:
    for prefix, name, _ in _registry().parse_unit_name(word):
        if (name in _PLAIN and not prefix) or (name in _PREFIXED and (not prefix or prefix in _PREFIXES)):
            return str(prefix + name)
    return None


@cache
def _unit(name: str) -> Unit:
    # Decibels do not scale, and a rate of degrees or decibels is a rate of differences.
    linear = re.sub(r"\b(?:dB|decibel)\b", "plain_decibel", name).replace("decibelmilliwatt", "plain_dBm")
    if not linear.isidentifier():
        linear = re.sub(r"\b(?=deg[CF]|degree_[CF])", "delta_", linear)
    zero, one = (_registry().Quantity(value, linear).to_root_units() for value in (0.0, 1.0))
    return Unit(str(one.units), one.magnitude - zero.magnitude, zero.magnitude)


@cache
def _registry() -> Any:
    registry = require("pint").UnitRegistry()
    for name in ("EUR", "USD", "RUB", "plain_decibel", "plain_dBm"):
        registry.define(f"{name} = [{name}]")
    return registry
