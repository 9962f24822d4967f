"""Dates as people and programs write them, normalised to 2020, 2020-06 or 2020-06-01."""

import re
from datetime import date, timedelta
from functools import lru_cache

from clsearch.errors import ClsearchError
from clsearch.formats.options import DateOrder

_MONTHS = [
    "jan|jän|янв",
    "feb|фев",
    "mar|mär|mrz|maer|мар",
    "apr|апр",
    "may|mai|ма[йя]",
    "jun|июн",
    "jul|июл",
    "aug|авг",
    "sep|сен",
    "o[ck]t|окт",
    "nov|ноя",
    "de[cz]|дек",
]
_MONTH = re.compile(r"(?<![^\W\d])(?:" + "|".join(f"({stems})" for stems in _MONTHS) + ")")
_TIME = re.compile(
    r"(?:t|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|uhr))?(?: ?[+-][\d:]{2,5})?"
)
_YEAR_WORD = re.compile(r"\s*(?:года?|г\.?)$")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/. ]+(\d\d?)(?:[-/. ]+(\d\d?))?)?[/.]*|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_NO_DATE = {
    "",
    "0",
    "-",
    "–",
    "—",
    "?",
    "n/a",
    "#n/a",
    "na",
    "nan",
    "nat",
    "none",
    "null",
    "n.d.",
    "o.j.",
    "unknown",
}
_LONGEST = 64


class AmbiguousDateError(ClsearchError):
    """Day and month could be either way round."""


def parse_date(text: str, order: DateOrder | None = None) -> str:
    """The date in ISO form, as precise as it was written."""
    parsed = optional_date(text, order)
    if parsed is None:
        raise _not_a_date(text)
    return parsed


@lru_cache(maxsize=1 << 15)
def optional_date(text: str, order: DateOrder | None = None) -> str | None:
    """As `parse_date`, but None for an empty cell or a placeholder such as "n/a"."""
    if text.strip().lower() in _NO_DATE:
        return None
    try:
        parts = _parts(_bare(text), order)
        if parts[0] < 1000:
            raise ValueError(text)
        full = date(*[*parts, 1, 1][:3]).isoformat()
    except (ValueError, OverflowError):
        raise _not_a_date(text) from None
    return "-".join(full.split("-")[: len(parts)])


def order_shown_by(text: str) -> DateOrder | None:
    """The order that a date such as 13/04/2020 proves its file to use."""
    match = _YEAR_LAST.fullmatch(_bare(text))
    if not match or match[2] == ".":
        return None
    return _forced_order(int(match[1]), int(match[3]))


def month_in(text: str) -> int | None:
    """The first month that a text names, in English, German or Russian."""
    match = _MONTH.search(text.lower())
    return match.lastindex if match else None


def _not_a_date(text: str) -> ClsearchError:
    return ClsearchError(f"{text[:_LONGEST]!r} is not a valid date; write it as 2020, 2020-06 or 2020-06-01")


def _bare(text: str) -> str:
    words = " ".join(text[:_LONGEST].lower().split())
    return _YEAR_WORD.sub("", _TIME.sub("", words).strip(" ,'"))


def _forced_order(first: int, second: int) -> DateOrder | None:
    if (first > 12) == (second > 12):
        return None
    return "dmy" if first > 12 else "mdy"


def _parts(text: str, order: DateOrder | None) -> list[int]:
    """Year, month and day, as far as they are given."""
    text = re.sub(r"^(\d{4,5})[.,]0+$", r"\1", text)  # a whole number that a spreadsheet made a decimal
    if match := _YEAR_FIRST.fullmatch(text):
        return [int(part) for part in match.groups() if part]
    if match := _MONTH_YEAR.fullmatch(text):
        return [int(match[2]), int(match[1])]
    if match := _YEAR_LAST.fullmatch(text):
        first, second = int(match[1]), int(match[3])
        order = "dmy" if match[2] == "." else _forced_order(first, second) or order
        if order is None and first != second and max(first, second) <= 12:
            raise AmbiguousDateError(
                f"{text!r} could have the day or the month first; write it as 2020-06-01"
            )
        return [_full_year(match[4]), *((first, second) if order == "mdy" else (second, first))]
    if re.fullmatch(r"[2-5]\d{4}", text):  # a spreadsheet's day number, 1954 to 2064
        return list((date(1899, 12, 30) + timedelta(days=int(text))).timetuple()[:3])
    if re.fullmatch(r"\d{12,13}", text) and text.endswith("000"):  # milliseconds, as data frames write JSON
        return list((date(1970, 1, 1) + timedelta(milliseconds=int(text))).timetuple()[:3])
    return _parts_with_named_month(text)


def _parts_with_named_month(text: str) -> list[int]:
    month, numbers = month_in(text), re.findall(r"\d+", text)
    if month and len(numbers) == 1 and len(numbers[0]) == 4:
        return [int(numbers[0]), month]
    if month and len(numbers) == 2:
        year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
        return [_full_year(year), month, int(day)]
    raise ValueError(text)


def _full_year(digits: str) -> int:
    """A two-digit year is the latest such year up to the next one: publications lie in the past."""
    if len(digits) != 2:
        return int(digits)
    latest = date.today().year + 1
    return latest - (latest - int(digits)) % 100
