"""ZIP files and XML, read in memory and within the limits. Nothing in them can name another file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from zipfile import BadZipFile, ZipFile

from lxml import etree

from clsearch.errors import ClsearchError
from clsearch.formats import limits

Element = Any
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
"""Begins the binary Office formats, and also any newer Office file that has a password."""
ENCRYPTED = "it is encrypted; save a copy without the password"

_XML_ENDINGS = (".xml", ".rels", ".reqif")


@contextmanager
def open_archive(data: bytes) -> Iterator[ZipFile]:
    if data.startswith(OLD_OFFICE):
        raise ClsearchError("it is encrypted or in an old Office format; save it anew, without a password")
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            parts = [part for part in archive.infolist() if part.filename.lower().endswith(_XML_ENDINGS)]
            if sum(part.file_size for part in parts) > limits.UNPACKED_BYTES:
                raise limits.too_large("its unpacked text", limits.UNPACKED_BYTES)
            if any(part.flag_bits & 1 for part in parts) or b"encryption-data" in _manifest(archive):
                raise ClsearchError(ENCRYPTED)
            yield archive
    except (BadZipFile, NotImplementedError) as error:
        raise ClsearchError(f"it is damaged, or not what its name says ({error})") from None


def _manifest(archive: ZipFile) -> bytes:
    name = "META-INF/manifest.xml"
    return read_part(archive, name) if name in archive.namelist() else b""


def read_part(archive: ZipFile, name: str) -> bytes:
    if name not in archive.namelist():
        raise ClsearchError(f"it is damaged, or not what its name says (it has no {name})")
    with archive.open(name) as part:
        return part.read(archive.getinfo(name).file_size)  # never more than was declared and checked


def optional_xml(archive: ZipFile, name: str) -> Element:
    """A part that a file may lack; then an empty element."""
    return parse_xml(read_part(archive, name) if name in archive.namelist() else b"<none/>")


def parse_xml(data: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root: Element = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in str(error):
            raise limits.too_deep() from None
        raise ClsearchError(f"its XML is damaged ({' '.join(error.msg.split())})") from None
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise ClsearchError(
            "its XML declares entities, which are never expanded; export it again without them"
        )
    return root


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """An attribute in any namespace, since strict and transitional Office files use different ones."""
    items = element.items() if element is not None else ()
    return next((str(value) for key, value in items if key.rpartition("}")[2] == name), "")
