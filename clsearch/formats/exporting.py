"""Documents as the JSON records that reading turns back into the same documents."""

from collections.abc import Iterable, Iterator
from typing import Any

from clsearch.document import LITERAL, Document
from clsearch.formats.options import DEFAULTS
from clsearch.formats.records import Records
from clsearch.formats.rows import Row
from clsearch.formats.sources import STDIN, Source


def as_records(documents: Iterable[Document]) -> Iterator[dict[str, Any]]:
    """A record that would be misread, as when its metadata has a "year" or a "Title", is marked literal."""
    reader = Records(Source(STDIN, DEFAULTS), tuple, is_grid=False)
    for document in documents:
        record = document.to_record()
        again, _ = reader.read(Row(record, ""))
        same = isinstance(again, Document) and again.to_record() == record
        yield record if same else {LITERAL: True, **record}
