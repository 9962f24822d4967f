"""ReqIF and ReqIFz: each object is a record, in the order of its specification."""

from collections import Counter
from collections.abc import Iterator, Mapping

from clsearch.formats import columns, limits
from clsearch.formats.archives import Element, local_name, open_archive, parse_xml, read_part
from clsearch.formats.exports import Cells, Record
from clsearch.formats.html import rendered
from clsearch.formats.rows import Row
from clsearch.formats.sources import Source

_IDS = ("ReqIF.ForeignID", "IE PUID", "ID", "UID", "Object Identifier")
_TEXTS = ("ReqIF.Text", "Object Text", "Text", "ReqIF.Description")
_HEADINGS = ("ReqIF.ChapterName", "Object Heading")
_HEADING_TYPES = {"heading", "section", "chapter", "überschrift", "заголовок"}


def read_reqif(source: Source) -> Iterator[Row]:
    roots = _roots(source)
    names = {
        element.get("IDENTIFIER"): element.get("LONG-NAME") or element.get("IDENTIFIER")
        for root in roots.values()
        for section in ("DATATYPES", "SPEC-TYPES")
        for element in root.iterfind(f"{{*}}CORE-CONTENT/*/{{*}}{section}//*[@IDENTIFIER]")
    }
    objects = [
        (where, item, _attributes(item, names)) for where, root in roots.items() for item in _in_order(root)
    ]
    # DOORS numbers each module from 1, so its own ids serve only where they are unique.
    uses = Counter(Cells(attributes).text(*_IDS) for _, _, attributes in objects)
    for where, item, attributes in objects:
        own_id = Cells(attributes).text(*_IDS)
        type_id = (item.findtext("{*}TYPE/*") or "").strip()
        if record := _record(item, attributes, names.get(type_id, ""), source.options.fields):
            record["id"] = own_id if own_id and uses[own_id] == 1 else item.get("IDENTIFIER")
            yield Row(record, f"{where}:{item.sourceline}")


def _roots(source: Source) -> dict[str, Element]:
    if source.head(2) != b"PK":
        return {source.name: parse_xml(source.read_bytes(limits.UNPACKED_BYTES))}
    with open_archive(source.read_bytes(limits.FILE_BYTES)) as archive:
        parts = [
            name for name in archive.namelist() if name.lower().endswith(".reqif") and "__MACOSX" not in name
        ]
        return {f"{source.name}[{name}]": parse_xml(read_part(archive, name)) for name in parts}


def _in_order(root: Element) -> list[Element]:
    listed = root.iterfind(".//{*}SPEC-HIERARCHY/{*}OBJECT/*")
    places = {(reference.text or "").strip(): at for at, reference in enumerate(listed)}
    return sorted(
        root.iter("{*}SPEC-OBJECT"), key=lambda item: places.get(item.get("IDENTIFIER"), len(places))
    )


def _attributes(item: Element, names: Mapping[str, str]) -> Record:
    attributes: Record = {}
    for element in item.iterfind("{*}VALUES/*"):
        value: str | list[str]
        if local_name(element).endswith("ENUMERATION"):
            chosen = [(reference.text or "").strip() for reference in element.iterfind("{*}VALUES/*")]
            labels = [names.get(key, key) for key in chosen]
            value = labels[0] if len(labels) == 1 else labels
        elif (markup := element.find("{*}THE-VALUE")) is not None:
            value = rendered(markup).text.strip()
        else:
            value = element.get("THE-VALUE", "").strip()
        if value:
            definition = (element.findtext("{*}DEFINITION/*") or "").strip()
            attributes[names.get(definition, definition)] = value
    return attributes


def _record(item: Element, attributes: Record, type_name: str, chosen: Mapping[str, str]) -> Record | None:
    """None for an object with no value at all, such as one that only holds a picture."""
    named = {
        column for wanted in chosen.values() for column in columns.named_columns(wanted, list(attributes))
    }
    strings = {name: value for name, value in attributes.items() if isinstance(value, str)}

    def take(*names: str) -> str:
        name = next((name for name in names if name in strings), "")
        return str(strings[name] if name in named else attributes.pop(name, ""))

    heading = take(*_HEADINGS)
    title = heading or take("ReqIF.Name") or item.get("LONG-NAME", "")
    text = take(*_TEXTS, *columns.columns_for("text", list(strings), {})) or item.get("DESC", "")
    if not text and not heading:
        # The tool gave its attributes names of its own: the wordiest is the requirement.
        wordiest = max(
            attributes.keys() & strings,
            key=lambda n: (len(strings[n].split()), len(strings[n]), n),
            default="",
        )
        text = take(wordiest) if not title or len(strings.get(wordiest, "").split()) > 2 else ""
    if not (text or title):
        return None
    kinds = {type_name.lower(), Cells(attributes).text("IE Object Type", "Object Type").lower()}
    is_heading = bool(kinds & _HEADING_TYPES) or bool(heading and text in ("", heading))
    # An attribute that happens to be called "Date" or "Title" must not pass for the record's own.
    metadata = {
        f"ReqIF.{name}"
        if name not in named and (columns.usual_field(name) or name in ("kind", "type"))
        else name: value
        for name, value in attributes.items()
    }
    described = {"kind": "heading" if is_heading else "requirement"} | (
        {"type": type_name} if type_name else {}
    )
    if "text" in chosen:  # a heading lacks the attribute that was named
        return {"title": title, chosen["text"]: ""} | metadata | described
    return metadata | described | {"title": title, "text": text}
