"""The layout of PAN's text alignment task: `pairs`, `susp/`, `src/`, and one XML file for each pair."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Literal
from xml.etree import ElementTree

from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.formats.reading import read_text

Name = Literal["plagiarism", "detected-plagiarism"]


@dataclass(frozen=True)
class Pair:
    suspicious: str
    source: str

    @property
    def file_name(self) -> str:
        return f"{PurePath(self.suspicious).stem}-{PurePath(self.source).stem}.xml"


@dataclass(frozen=True)
class Feature:
    """A case or a detection. Offsets count code points of the stored files, a byte-order mark included."""

    start: int
    end: int
    source_start: int
    source_end: int
    labels: tuple[str, ...] = ()
    """How the text was rewritten: PAN's `obfuscation`, or failing that its `type`."""


def read_pairs(path: Path) -> list[Pair]:
    pairs: dict[str, Pair] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not (names := line.split()):
            continue
        if len(names) != 2:
            raise ClsearchError(f"{path}:{number}: expected two file names, such as: essay.txt source.txt")
        pair = Pair(*names)
        if pairs.setdefault(pair.file_name, pair) != pair:
            raise ClsearchError(
                f"{path}:{number}: an earlier pair also gives {pair.file_name}; rename a file"
            )
    if not pairs:
        raise ClsearchError(f"{path} lists no pairs")
    return list(pairs.values())


def read_stored(folder: Path, name: str) -> Document:
    """A text of `susp/` or `src/`, under the name that `pairs` gives it."""
    path = folder / name
    try:
        return Document(name, path.read_bytes().decode())
    except UnicodeDecodeError as error:
        raise ClsearchError(f"{path}: PAN's texts are in UTF-8, and this one is not; convert it") from error


def read_features(path: Path, name: Name) -> list[Feature]:
    try:
        return [
            _feature(element.attrib)
            for element in ElementTree.parse(path).iter("feature")
            if element.get("name") == name
        ]
    except KeyError as error:
        raise ClsearchError(f"{path}: a feature lacks the attribute {error}") from error
    except (ElementTree.ParseError, ValueError) as error:
        raise ClsearchError(f"{path}: it is not in PAN's format ({error})") from error


def _feature(attributes: dict[str, str]) -> Feature:
    start, length, source_start, source_length = numbers = [
        int(attributes[f"{side}_{what}"]) for side in ("this", "source") for what in ("offset", "length")
    ]
    if min(numbers) < 0:
        raise ValueError("an offset or a length is negative")
    labels = attributes.get("obfuscation") or attributes.get("type", "")
    named = tuple(label.strip() for label in labels.split(",") if label.strip())
    return Feature(start, start + length, source_start, source_start + source_length, named)


def detections_xml(pair: Pair, detections: Iterable[Feature]) -> str:
    root = ElementTree.Element("document", reference=pair.suspicious)
    for each in detections:
        attributes = {
            "name": "detected-plagiarism",
            "this_offset": each.start,
            "this_length": each.end - each.start,
            "source_reference": pair.source,
            "source_offset": each.source_start,
            "source_length": each.source_end - each.source_start,
            "obfuscation": ",".join(each.labels),
        }
        ElementTree.SubElement(root, "feature", {key: str(value) for key, value in attributes.items()})
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
