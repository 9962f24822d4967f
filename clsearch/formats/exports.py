"""The columns of literature and patent databases, under the names that every record has."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from clsearch.errors import ClsearchError
from clsearch.formats.columns import key_of
from clsearch.formats.dates import month_in, optional_date
from clsearch.formats.values import as_doi, as_list, as_text, dois_in

Record = dict[str, Any]


class Cells:
    """A record's values by name, in any spelling of the name."""

    def __init__(self, cells: Mapping[str, Any]) -> None:
        self._cells = {key_of(name): value for name, value in cells.items()}

    def get(self, *names: str) -> Any:
        """The first that is filled in."""
        values = (self._cells.get(key_of(name)) for name in names)
        return next((value for value in values if value not in (None, "", [])), None)

    def text(self, *names: str) -> str:
        return " ".join(as_text(self.get(*names)).split())

    def all(self, *names: str) -> list[str]:
        return [" ".join(item.split()) for item in as_list(as_text(self.get(*names)))]

    def count(self, *names: str) -> int | None:
        digits = self.text(*names)
        return int(digits) if re.fullmatch("[0-9]{1,9}", digits) else None

    def nested(self, path: str) -> list[str]:
        """The values at "a.b.c": down through JSON objects and lists, or in a flat column of that name."""
        first, *rest = path.split(".")
        values = [self.get(first)]
        for step in rest:
            items = (item for value in values for item in (value if isinstance(value, list) else [value]))
            values = [item.get(step) for item in items if isinstance(item, dict)]
        return as_list(values) or self.all(path)


@dataclass(frozen=True)
class Export:
    """One database's layout, known by columns that no other has."""

    signatures: tuple[str, ...]
    """Any one of these, each a comma-separated set of columns."""
    fields: Callable[[Cells], Record]

    def convert(self, cells: Mapping[str, Any]) -> Record:
        return filled(self.fields(Cells(cells)))


def filled(record: Record) -> Record:
    """Without its empty fields. A work known only by its venue or DOI is kept, since others cite it."""
    last_resort = "" if record.get("title") else record.get("venue") or record.get("doi") or ""
    return {"text": last_resort} | {
        name: value for name, value in record.items() if value not in (None, "", [])
    }


def _year_in(text: str) -> str:
    """Such as in "2020a"; "in press" has none."""
    return "".join(re.findall(r"\d{4}", text)[:1])


def issue_date(year: str, within_year: str) -> str:
    """A year, made more precise by "JUL 1" or "2024/05/17/" where that is a date, as "SPR" is not."""
    year = _year_in(year)
    if re.search(r"\d{4}", within_year):
        written = re.sub(r"^(\d{4}/\d*/\d*)/.*", r"\1", within_year)
    else:
        day = re.findall(r"(?<=[^\W\d] )\d\d?\b", within_year)[:1]
        month = month_in(within_year) or (within_year if within_year.isdigit() else "")
        written = "-".join([year, str(month), *day]) if month else year
    try:
        precise = optional_date(written)
    except ClsearchError:
        return year or _year_in(within_year)
    return precise if precise and precise.startswith(year) else year


def cited_works(citations: list[str]) -> Record:
    """Only a citation with a DOI can be resolved; the count says how many there were in all."""
    dois = dict.fromkeys(doi for citation in citations for doi in dois_in(citation))
    return {"references": list(dois), "reference_count": len(citations) or None}


def _uninverted(index: Any) -> str:
    """An abstract from the positions of its words."""
    if not isinstance(index, dict):
        return ""
    places = {
        at: word for word, ats in index.items() if isinstance(ats, list) for at in ats if type(at) is int
    }
    return " ".join(places[at] for at in sorted(places))


def _openalex(cells: Cells) -> Record:
    return {
        "id": cells.text("id"),
        "title": cells.text("title", "display_name"),
        "text": cells.text("abstract") or _uninverted(cells.get("abstract_inverted_index")),
        "lang": cells.text("language"),
        "date": cells.text("publication_date", "publication_year"),
        "references": cells.all("referenced_works"),
        "doi": cells.text("doi"),
        "authors": cells.nested("authorships.author.display_name"),
        "venue": "; ".join(cells.nested("primary_location.source.display_name")),
        "keywords": cells.nested("keywords.display_name"),
        "topics": cells.nested("topics.display_name"),
        "type": cells.text("type"),
        "cited_by": cells.count("cited_by_count"),
    }


def _aminer(cells: Cells) -> Record:
    indexed, venue = cells.get("indexed_abstract"), cells.get("venue")
    inverted = indexed.get("InvertedIndex") if isinstance(indexed, dict) else None
    return {
        "id": cells.text("id"),
        "title": cells.text("title"),
        "text": cells.text("abstract") or _uninverted(inverted),
        "lang": cells.text("lang"),
        "date": cells.text("year"),
        "references": cells.all("references"),
        "doi": cells.text("doi"),
        "authors": cells.nested("authors.name") or cells.all("authors"),
        "venue": as_text(venue.get("raw") or venue.get("name") if isinstance(venue, dict) else venue),
        "keywords": cells.all("keywords") or cells.nested("fos.name") or cells.all("fos"),
        "type": cells.text("doc_type"),
        "cited_by": cells.count("n_citation"),
    }


def _scopus(cells: Cells) -> Record:
    # Newer exports put a semicolon between authors too; there, a citation ends with its year or DOI.
    references = cells.text("References")
    ends = r"(?<=\(\d{4}\));\s" if re.search(r"\(\d{4}\)$", references) else r";\s"
    return {
        "id": cells.text("EID") or as_doi(cells.text("DOI")),
        "title": cells.text("Title"),
        "text": cells.text("Abstract").removeprefix("[No abstract available]"),
        "lang": cells.text("Language of Original Document"),
        "date": cells.text("Year"),
        **cited_works(re.split(ends, references) if references else []),
        "doi": cells.text("DOI"),
        "authors": cells.all("Authors"),
        "venue": cells.text("Source title"),
        "keywords": cells.all("Author Keywords") + cells.all("Index Keywords"),
        "type": cells.text("Document Type"),
        "cited_by": cells.count("Cited by"),
    }


def _web_of_science(cells: Cells) -> Record:
    """Two-letter tags in its text exports, full names in its workbooks."""
    citations = cells.get("CR", "Cited References")
    return {
        "id": cells.text("UT", "UT (Unique WOS ID)"),
        "title": cells.text("TI", "Article Title"),
        "text": cells.text("AB", "Abstract"),
        "lang": cells.text("LA", "Language"),
        "date": issue_date(cells.text("PY", "Publication Year"), cells.text("PD", "Publication Date")),
        **cited_works(citations if isinstance(citations, list) else as_list(as_text(citations).split("; "))),
        "doi": cells.text("DI", "DOI"),
        "authors": cells.all("AU", "Authors"),
        "venue": cells.text("SO", "Source Title"),
        "keywords": as_list(cells.text("DE", "Author Keywords")) + as_list(cells.text("ID", "Keywords Plus")),
        "type": cells.text("DT", "Document Type"),
        "cited_by": cells.count("TC", "Times Cited, WoS Core"),
    }


def _classes(cells: Cells, *names: str) -> list[str]:
    """As F04D29/22, without Espacenet's note of the assigning offices, "(EP,US)"."""
    listed = re.sub(r"\([^()]*\)", ";", as_text(cells.get(*names)))
    return list(dict.fromkeys(re.findall(r"[A-HY]\d\d[A-Z](?:\d+/\d+)?", listed.replace(" ", ""))))


def _patent_text(cells: Cells) -> str:
    return "\n\n".join(filter(None, map(cells.text, ["Abstract", "Claims", "Description"])))


def _lens(cells: Cells) -> Record:
    own_id = cells.text("Lens ID")
    family = (
        sorted({own_id, *cells.all("Simple Family Members")}) if cells.get("Simple Family Members") else []
    )
    return {
        "id": cells.text("Display Key", "Publication Number", "Lens ID"),
        "title": cells.text("Title"),
        "text": _patent_text(cells),
        "date": cells.text("Publication Date", "Publication Year"),
        "references": dois_in(" ".join(cells.all("NPL Resolved External ID(s)"))),
        "lens_id": own_id,
        # Lens numbers no families, so the first member's id names one, the same from every member.
        "family": family[0] if family else None,
        "family_members": family,
        "cpc": _classes(cells, "CPC Classifications"),
        "ipc": _classes(cells, "IPCR Classifications"),
        "applicants": cells.all("Applicants"),
        "inventors": cells.all("Inventors"),
        "jurisdiction": cells.text("Jurisdiction"),
        "application_date": cells.text("Application Date"),
        "priority_date": cells.text("Earliest Priority Date"),
        "legal_status": cells.text("Legal Status"),
        "type": cells.text("Document Type"),
        "cited_by": cells.count("Cited by Patent Count"),
        "url": cells.text("URL"),
    }


def _espacenet(cells: Cells) -> Record:
    # One row lists each publication of an application (A1, B1), and their dates in the same order.
    numbers = re.findall(r"[A-Z]{2} ?\w+(?: \(?[A-Z]\d?\b\)?)?", cells.text("Publication number"))
    dates = re.findall(r"\d+[-./]\d+[-./]\d+", cells.text("Publication date"))
    return {
        "id": numbers[0] if numbers else cells.text("Publication number"),
        "title": cells.text("Title"),
        "text": _patent_text(cells),
        "date": dates[0] if dates else cells.text("Publication date"),
        "publications": numbers,
        "family": cells.text("Family number"),
        "cpc": _classes(cells, "CPC", "Cooperative Patent Classification"),
        "ipc": _classes(cells, "IPC", "International classification"),
        "applicants": cells.all("Applicants", "Applicant(s)"),
        "inventors": cells.all("Inventors", "Inventor(s)"),
        "jurisdiction": numbers[0][:2] if numbers else None,
        "priority_date": cells.text("Earliest priority"),
        "earliest_publication": cells.text("Earliest publication"),
    }


WEB_OF_SCIENCE = Export(("PT, TI, UT", "Article Title, UT (Unique WOS ID)"), _web_of_science)
_EXPORTS = [
    Export(
        ("abstract_inverted_index", "id, referenced_works", "id, display_name, publication_year"), _openalex
    ),
    Export(("title, n_citation", "title, indexed_abstract"), _aminer),
    Export(("Title, EID", "Title, Source title, Cited by"), _scopus),
    WEB_OF_SCIENCE,
    Export(("Lens ID, Title, Jurisdiction", "Lens ID, Title, Display Key"), _lens),
    Export(
        (
            "Title, Publication number, Family number",
            "Title, Publication number, Earliest priority",
            "Title, Publication number, International classification",
        ),
        _espacenet,
    ),
]


def recognise(header: Iterable[str]) -> Export | None:
    """The database whose columns these are. A record with a "text" is already in our own terms."""
    keys = set(map(key_of, header))
    if "text" in keys:
        return None
    for export in _EXPORTS:
        if any(keys.issuperset(map(key_of, signature.split(","))) for signature in export.signatures):
            return export
    return None
