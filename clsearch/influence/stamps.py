"""Write derived values with a stamp of what they rest on, to tell later whether they are outdated."""

import hashlib
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clsearch.index import Index
    from clsearch.stores import View

# The names of blobs. A move to another model drops those under "vectors/".
SCORES = "influence"
CLUSTERS = "topics"
PROFILE = "vectors/profile"
TOPIC_MODEL = "vectors/topics"

_RESTS_ON = {SCORES: (PROFILE, TOPIC_MODEL), CLUSTERS: (TOPIC_MODEL,)}


def basis(view: "View", name: str, models: Mapping[str, bytes] | None = None) -> str:
    """Changes with the documents and the fitted models. `models` are those about to be stored."""
    digest = hashlib.blake2b(view.generation.encode(), digest_size=16)
    for model in _RESTS_ON[name]:
        digest.update((models or {}).get(model) or view.blob(model) or b"-")
    return digest.hexdigest()


def store(
    index: "Index", name: str, basis: str, values: Mapping[str, Mapping[str, Any]], summary: Mapping[str, Any]
) -> None:
    """A run that is cut short leaves the values marked as outdated."""
    index.progress("Storing", 0, 1)
    with index.store.writing() as writer:
        writer.set_blob(name, json.dumps({**summary, "basis": None}).encode())
        writer.set_derived(values)
        writer.set_blob(name, json.dumps({**summary, "basis": basis}).encode())
    index.progress("Storing", 1, 1)


def freshness(view: "View") -> dict[str, str]:
    """For each of `influence`, `topics` and `tune` that has been run: current or outdated."""
    current = {
        name: json.loads(packed)["basis"] == basis(view, name)
        for name in _RESTS_ON
        if (packed := view.blob(name))
    }
    if packed := view.blob(PROFILE):
        current["tune"] = json.loads(packed)["generation"] == view.generation
    return {name: "current" if is_current else "outdated" for name, is_current in current.items()}
