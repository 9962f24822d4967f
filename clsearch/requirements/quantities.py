"""A number with its unit and its bound: "at most 0,5 s"."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache

from clsearch.requirements.numbers import Number, find_numbers
from clsearch.requirements.phrasebooks import Cue, Phrasebook, Tag
from clsearch.requirements.units import Unit, currency, read_unit

_ROUNDING = 0.02  # the most that a figure converted by hand, 20 miles to 32 km, is taken to be off
_BRIDGE = re.compile(r"(?:\s*+[^\W\d_]++(?:-[^\W\d_]++)*+){0,4}[\s:$€(]*+")  # "maximum total weight of 5 kg"
_TIGHT = re.compile(r"(?:\s+(?:an?|the|of|von|to))*[\s$€]*+")
_TRAILING = re.compile(r"\s*+(?:[^\W\d_]++\s++){0,2}\(?")  # "4 viewers or more", "5 kg nicht überschreiten"
_DASH = re.compile(r"\s*(?:[-–—…]|\.{2,3}|to|bis|до)\s*\+?")
_SIGN = re.compile(r"(<=?|>=?|[≤≥±]|\+/?-)\s?$")
_ITEM = re.compile(r"(?:^|[:;.\n])\s*\(?$")
_LOOSE_WORDS = ("min", "max", "höchst", "мин", "макс", "exceed", "превы")


class Bound(Enum):
    NONE = ""
    LOWER = "at least"
    UPPER = "at most"
    TOLERANCE = "give or take"


_LEADING = {
    Tag.AT_LEAST: Bound.LOWER, Tag.MORE: Bound.LOWER, Tag.EXCEED: Bound.LOWER,
    Tag.AT_MOST: Bound.UPPER, Tag.WITHIN: Bound.UPPER, Tag.LESS: Bound.UPPER, Tag.FALL_SHORT: Bound.UPPER,
}  # fmt: skip
_FOLLOWING = {
    Tag.OR_MORE: Bound.LOWER, Tag.AT_LEAST: Bound.LOWER, Tag.EXCEED: Bound.LOWER,
    Tag.OR_LESS: Bound.UPPER, Tag.AT_MOST: Bound.UPPER, Tag.FALL_SHORT: Bound.UPPER,
}  # fmt: skip
_COMPARATIVE = frozenset({Tag.MORE, Tag.LESS, Tag.EXCEED, Tag.FALL_SHORT})
_SIGNS = {"<": Bound.UPPER, "≤": Bound.UPPER, ">": Bound.LOWER, "≥": Bound.LOWER}


@dataclass(frozen=True)
class Quantity:
    number: Number
    unit: Unit | None
    start: int
    end: int
    """Of the number and its unit."""
    bound: Bound = Bound.NONE
    cue: Cue | None = None
    """The words that set the bound."""
    faint: bool = False
    """An article that may be a number: "one", "eine"."""

    @property
    def comparative(self) -> bool:
        """Whether a negation would turn its bound round: "not more than" is "at most"."""
        return self.cue is not None and self.cue.tag in _COMPARATIVE

    @property
    def extent(self) -> tuple[int, int]:
        """With the words of its bound."""
        if self.cue is None:
            return self.start, self.end
        return min(self.start, self.cue.start), max(self.end, self.cue.end)

    @property
    def kind(self) -> str:
        return self.unit.kind if self.unit else ""

    @property
    def magnitude(self) -> float | str:
        """In base units."""
        value = self.number.value
        if isinstance(value, str) or self.unit is None:
            return value
        return value * self.unit.scale + (0 if self.bound == Bound.TOLERANCE else self.unit.offset)

    def equals(self, other: "Quantity") -> bool:
        ours, theirs = self.magnitude, other.magnitude
        if self.unit is None or other.unit is None or isinstance(ours, str) or isinstance(theirs, str):
            return self.number.value == other.number.value
        if self.kind != other.kind:  # "40 degrees" may be Celsius
            return self.number.value == other.number.value and {self.kind, other.kind} == {"radian", "kelvin"}
        if math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-300):
            return True
        ratio = abs(math.log10(self.unit.scale / other.unit.scale))
        if self.kind == "bit" and round(ratio / 3):  # a kilobyte may be 1,024 bytes
            return math.isclose(max(ours, theirs), min(ours, theirs) * 1.024 ** round(ratio / 3))
        if self.kind == "second" or (
            math.isclose(ratio, round(ratio)) and self.unit.offset == other.unit.offset
        ):
            return False
        last_digit = max(self.number.step * self.unit.scale, other.number.step * other.unit.scale)
        return abs(ours - theirs) <= min(last_digit / 2, _ROUNDING * abs(ours))


def find_quantities(text: str, cased: str, cues: Sequence[Cue], book: Phrasebook) -> list[Quantity]:
    """In order, without the numbers of list items and of references such as "section 4.2"."""
    before = {cue.end: cue for cue in cues}
    after = {cue.start: cue for cue in cues}
    quantities: list[Quantity] = []
    for number in find_numbers(text, book):
        floor = quantities[-1].extent[1] if quantities else 0
        if number.start < (quantities[-1].end if quantities else 0):  # the "2" of "m2"
            continue
        leading = _nearest(before, range(number.start, max(floor, number.start - 60) - 1, -1))
        if _points_elsewhere(number, leading, text):
            continue
        quantity = _bounded(_measured(number, text, cased, book), leading, after, text)
        if text[number.start : number.end] in book.articles:
            quantity = replace(quantity, faint=not quantity.unit)
        if quantities and _is_range(quantities[-1], quantity, text, book):
            first = quantities.pop()
            quantities.append(replace(first, unit=first.unit or quantity.unit, bound=Bound.LOWER, cue=None))
            quantity = replace(quantity, bound=Bound.UPPER, cue=None)
        elif quantities and quantity.bound == Bound.TOLERANCE and not quantities[-1].unit:
            quantities[-1] = replace(quantities[-1], unit=quantity.unit)
        quantities.append(quantity)
    return quantities


def _nearest(cues: dict[int, Cue], places: range) -> Cue | None:
    return next((cues[place] for place in places if place in cues), None)


def _points_elsewhere(number: Number, leading: Cue | None, text: str) -> bool:
    if leading and leading.tag == Tag.REFERENCE and not text[leading.end : number.start].strip():
        return not number.spelled
    opens_item = _ITEM.search(text[max(number.start - 4, 0) : number.start])
    return bool(opens_item) and text[number.end : number.end + 1] == ")"


def _measured(number: Number, text: str, cased: str, book: Phrasebook) -> Quantity:
    ahead = text[number.start - 1 : number.start]
    if unit := currency(ahead):
        return Quantity(number, unit, number.start - 1, number.end)
    is_code = ahead.isalpha() or (ahead == "-" and text[number.start - 2 : number.start - 1].isalpha())
    unit, end = (None if is_code else read_unit(text, cased, number.end, book)) or (None, number.end)
    return Quantity(number, unit, number.start, end)


def _bounded(quantity: Quantity, leading: Cue | None, after: dict[int, Cue], text: str) -> Quantity:
    if sign := _SIGN.search(text, max(quantity.start - 4, 0), quantity.start + (text[quantity.start] == "-")):
        mark = sign[1]
        tag = {"<": Tag.LESS, ">": Tag.MORE}.get(mark, Tag.IDIOM)
        bound = _SIGNS.get(mark[0], Bound.TOLERANCE)
        return replace(quantity, bound=bound, cue=Cue(tag, *sign.span(1)))
    if leading and leading.tag in _LEADING:
        # "over the network 4 times" sets no bound, but "a maximum weight of 5 kg" does.
        loose = any(word in text[leading.start : leading.end] for word in _LOOSE_WORDS)
        faint = quantity.number.spelled and quantity.number.value == 1 and not quantity.unit
        if (_BRIDGE if loose and not faint else _TIGHT).fullmatch(text, leading.end, quantity.start):
            return replace(quantity, bound=_LEADING[leading.tag], cue=leading)
    for start in range(quantity.end, quantity.end + 40):
        cue = after.get(start)
        if cue and cue.tag in _FOLLOWING and _TRAILING.fullmatch(text, quantity.end, start):
            closes = not text[cue.end :][:2].strip()[:1].isalnum()  # "5 kg maximum.", not "5 kg up to 3 m"
            if closes or cue.tag not in (Tag.AT_LEAST, Tag.AT_MOST):
                return replace(quantity, bound=_FOLLOWING[cue.tag], cue=cue)
    return quantity


def _is_range(first: Quantity, second: Quantity, text: str, book: Phrasebook) -> bool:
    if first.faint or second.faint or (first.unit and second.unit and first.kind != second.kind):
        return False
    if text[first.start - 1 : first.start].isalpha():
        return False
    between = text[first.end : second.start]
    opened, closed = _range_patterns(book)
    if closed.fullmatch(between) and opened.search(text, max(first.start - 12, 0), first.start):
        return True
    return bool(_DASH.fullmatch(between)) and (second.unit is not None or between != "-")


@cache
def _range_patterns(book: Phrasebook) -> tuple[re.Pattern[str], re.Pattern[str]]:
    return re.compile(rf"\b(?:{book.range_start})\s+\+?$"), re.compile(rf"\s+(?:{book.range_end})\s+\+?")
