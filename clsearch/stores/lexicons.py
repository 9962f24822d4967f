"""How a lexicon is kept with an index: as blobs, so that it works alike on every store."""

import uuid

from clsearch.lexicon import Lexicon
from clsearch.lexicon.glossary import Glossary
from clsearch.lexicon.trained import Trained
from clsearch.stores.protocol import View, Writer

SPACE = "space"
EDITION = "lexicon"
"""A small token that changes with the teaching, so that the large blobs need not be read to find out."""
_GLOSSARY, _TRAINED = "glossary", "trained"
_UNFINISHED = "teaching"  # there while documents are still being derived anew


def load_teaching(view: View) -> tuple[Trained | None, Glossary]:
    trained, glossary = view.blob(_TRAINED), view.blob(_GLOSSARY)
    return Trained.from_bytes(trained) if trained else None, Glossary.from_bytes(glossary or b"[]")


def save_teaching(writer: Writer, lexicon: Lexicon) -> bool:
    """Returns whether an earlier change was cut short, so that its work is still to do."""
    interrupted = is_unfinished(writer)
    writer.set_blob(_UNFINISHED, b"1")
    writer.set_blob(_GLOSSARY, lexicon.glossary.to_bytes())
    writer.set_blob(_TRAINED, lexicon.trained.to_bytes() if lexicon.trained else None)
    writer.set_blob(EDITION, uuid.uuid4().bytes)
    return interrupted


def is_unfinished(view: View) -> bool:
    return view.blob(_UNFINISHED) is not None


def finish_teaching(writer: Writer) -> None:
    writer.set_blob(_UNFINISHED, None)
