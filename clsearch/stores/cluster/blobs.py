"""Named bytes of any size in the lexicon's index. A header names the pieces, and is written last."""

import hashlib
import uuid
from base64 import b64decode, b64encode
from dataclasses import dataclass

from clsearch.errors import ClsearchError
from clsearch.stores.cluster.connection import Connection, Json, action, attempts, replace, unchanged

_PIECE_BYTES = 2_000_000


@dataclass(frozen=True)
class Blobs:
    connection: Connection
    index: str
    kind: str = "blob"
    """Blobs of one kind know nothing of the others."""

    def names(self) -> list[str]:
        body = {"query": {"term": {"kind": self.kind}}, "_source": False, "size": 1000}
        return [hit["sort"][0] for page in self.connection.pages(self.index, body, "name") for hit in page]

    def get(self, name: str) -> bytes | None:
        for _ in attempts():  # a piece is missing if the blob was replaced while we read
            if (header := self._header(name)) is None:
                return None
            keys = header["_source"]["pieces"]
            found = [self.connection.get(self.index, [key]).get(key) for key in keys]
            pieces = [header, *filter(None, found)]
            if len(pieces) > len(keys):
                return b"".join(b64decode(piece["_source"]["content"]) for piece in pieces)
        raise ClsearchError(f"the index {self.index} is damaged: a piece of {name!r} is missing")

    def set(self, name: str, content: bytes) -> None:
        first, *rest = (content[at : at + _PIECE_BYTES] for at in range(0, len(content) or 1, _PIECE_BYTES))
        keys = [f"piece:{uuid.uuid4().hex}" for _ in rest]
        pieces = zip(keys, rest, strict=True)
        self.connection.write(self.index, (action("index", key, _holding(piece)) for key, piece in pieces))
        self._swap(name, {"kind": self.kind, "name": name, "pieces": keys, **_holding(first)})

    def remove(self, name: str) -> None:
        self._swap(name, None)

    def _swap(self, name: str, header: Json | None) -> None:
        key, kept = self._key(name), header["pieces"] if header else []
        while True:
            old = self._header(name, "pieces")
            if header:
                step = replace(key, header, old)
            elif old:
                step = action("delete", key, **unchanged(old))
            else:
                return
            if self.connection.write(self.index, [step], refresh=True):
                pieces = old["_source"].get("pieces", []) if old else []
                self.connection.write(
                    self.index, [action("delete", each) for each in pieces if each not in kept]
                )
                return

    def _header(self, name: str, fields: str = "*") -> Json | None:
        return self.connection.get(self.index, [self._key(name)], fields).get(self._key(name))

    def _key(self, name: str) -> str:
        return f"{self.kind}:{hashlib.sha256(name.encode()).hexdigest()}"


def _holding(piece: bytes) -> Json:
    return {"content": b64encode(piece).decode()}
