"""Numbers in digits or in words, read as the text's language writes them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import groupby

from clsearch.requirements.phrasebooks import Phrasebook

_DIGITS = re.compile(
    r"""(?P<sign>(?<![\w°%)-])[-−–])?
    (?:(?P<date>\d{4}-\d\d-\d\d|\d\d\.\d\d\.\d{4})(?![.,]?\d)
      |(?P<digits>\d{1,3}(?:[ ']\d{3})++(?:[.,]\d++)?(?!\d)|\d++(?:[.,]\d++)*+|(?<![\w.])\.\d++)
       (?:(?:e|\s?[x×·*]\s?10\^)(?P<exponent>[-+−]?\d\d?)(?!\w)|(?<=10)\^(?P<power>[-+−]?\d\d?)(?!\d))?)""",
    re.VERBOSE,
)
_FRACTION = re.compile(r"(?:(?<![\w.,])(\d{1,3})\s?)?([¼½¾⅐-⅞])")
_RAISED = re.compile(r"(?:\s?[x×·*]\s?10)?(⁻?[⁰¹²³⁴-⁹]{1,2})")
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")
_LETTERS = re.compile(r"[^\W\d_]{6,60}")
_LONGEST = 30  # digits; a longer number is a key, compared as written


@dataclass(frozen=True)
class Number:
    value: float | str
    """A string for a version or a date, which is only ever equal or not."""
    start: int
    end: int
    step: float = 1.0
    """The worth of its last digit."""
    spelled: bool = False


def find_numbers(text: str, book: Phrasebook) -> list[Number]:
    """In order. `text` is in lower case."""
    numbers: list[Number] = []
    found = [*_fractions(text), *_in_digits(text, book), *_in_words(text, book)]
    for number in sorted(found, key=lambda each: each.start):
        if numbers and number.start < numbers[-1].end:
            continue
        numbers.append(number)
    return list(_joined(numbers, text))


def _fractions(text: str) -> Iterator[Number]:
    for found in _FRACTION.finditer(text):
        yield Number(int(found[1] or 0) + unicodedata.numeric(found[2]), *found.span())


def _in_digits(text: str, book: Phrasebook) -> Iterator[Number]:
    for found in _DIGITS.finditer(text):
        start, end = found.span()
        if date := found["date"]:
            yield Number("-".join(reversed(date.split("."))), start, end)
            continue
        plain = _plain(found["digits"], book)
        if plain is None:
            yield Number(found["digits"], start, end)
            continue
        value, step = float(plain), 10.0 ** -len(plain.partition(".")[2])
        exponent, power = found["exponent"], found["power"]
        if raised := _RAISED.match(text, end):
            exponent, power = (None, raised[1]) if raised[0] == raised[1] else (raised[1], None)
            end = raised.end()
        if power and value == 10:
            value = step = 1.0
        scale = 10.0 ** int((exponent or power or "0").translate(_LOWERED))
        yield Number(value * scale * (-1 if found["sign"] else 1), start, end, step * scale)


def _plain(digits: str, book: Phrasebook) -> str | None:
    """With a decimal point and no grouping. The language decides only where the digits leave it open."""
    digits = re.sub("[ ']", "", digits)
    marks = re.findall("[.,]", digits)
    if len(digits) > _LONGEST:
        return None
    if not marks:
        return digits
    if (len(marks) > 1 or marks[0] == book.group_mark) and _grouped(marks[0]).fullmatch(digits):
        return digits.replace(marks[0], "").replace(",", ".")
    return digits.replace(",", ".") if len(marks) == 1 else None


@cache
def _grouped(mark: str) -> re.Pattern[str]:
    return re.compile(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[^{mark}\d]\d+)?")


def _in_words(text: str, book: Phrasebook) -> Iterator[Number]:
    for value, start, end in book.numerals.find(text):
        yield Number(float(value), start, end, spelled=True)
    if book.fuses_numerals:
        for word in _LETTERS.finditer(text):
            if parts := _fused(word[0], book):
                yield Number(_total(parts), *word.span(), spelled=True)


@lru_cache(maxsize=2**16)
def _fused(word: str, book: Phrasebook) -> tuple[float, ...]:
    """The numerals that make up all of a word, such as "zweihundertfünfzig"; else none."""
    for cut in range(min(len(word), 12), 2, -1):
        if (value := book.numerals.meaning(word[:cut])) is not None:
            if cut == len(word):
                return (value,)
            if rest := _fused(word[cut:].removeprefix("und"), book):
                return (value, *rest)
    return ()


def _total(parts: tuple[float, ...]) -> float:
    done = running = 0.0
    for part in parts:
        if part >= 1000 and part % 1000 == 0:
            done, running = done + (running or 1) * part, 0
        else:
            running = running * 100 if part == 100 and 0 < running < 20 else running + part
    return done + running


def _joined(numbers: list[Number], text: str) -> Iterator[Number]:
    """ "two hundred and five" and "1.5 million" are one number each; "two three-phase motors" is not."""
    leaders = list(range(len(numbers)))
    for place in range(1, len(numbers)):
        last, number = numbers[place - 1 : place + 1]
        if isinstance(last.value, str) or isinstance(number.value, str) or not number.spelled:
            continue
        gap = text[last.end : number.start].strip()
        scales = number.value in (100, 1e3, 1e6, 1e9) and last.value < number.value
        adds = last.spelled and last.value >= 20 and number.value < (10 if last.value < 100 else last.value)
        if (gap in ("", "-") and (scales or adds)) or (gap == "and" and adds and last.value >= 100):
            leaders[place] = leaders[place - 1]
    for _, places in groupby(range(len(numbers)), leaders.__getitem__):
        run = [numbers[place] for place in places]
        if len(run) == 1:
            yield run[0]
        else:
            yield replace(run[0], value=_total(tuple(float(each.value) for each in run)), end=run[-1].end)
