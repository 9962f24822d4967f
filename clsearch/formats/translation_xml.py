"""TMX translation memories and TBX term bases, streamed."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from clsearch.errors import ClsearchError
from clsearch.formats.archives import attribute, local_name
from clsearch.formats.sources import Source
from clsearch.formats.values import as_language

_UNITS = ("{*}tu", "{*}termEntry", "{*}conceptEntry")  # TMX, TBX 2 and TBX 3
_SIDES = ("{*}tuv", "{*}langSet", "{*}langSec")
_TEXTS = ("{*}seg", "{*}term")
_FORMATTING = {"bpt", "ept", "it", "ph", "ut"}  # these hold the markup of the original file, not its words


def read_units(source: Source) -> Iterator[list[tuple[str, str]]]:
    """The language and text of each segment or term of each unit."""
    with source.open() as stream:
        try:
            for _, unit in etree.iterparse(stream, tag=_UNITS, resolve_entities=False, no_network=True):
                yield [
                    (lang, text)
                    for side in unit.iter(*_SIDES)
                    if (lang := as_language(attribute(side, "lang")))
                    for each in side.iter(*_TEXTS)
                    if (text := " ".join(_words(each).split()))
                ]
                unit.clear()
                while unit.getprevious() is not None:
                    del unit.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise ClsearchError(f"its XML is damaged ({error.msg})") from None


def _words(element: Any) -> str:
    if not isinstance(element.tag, str) or local_name(element) in _FORMATTING:
        return ""
    return (element.text or "") + "".join(_words(child) + (child.tail or "") for child in element)
