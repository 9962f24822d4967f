"""The citation graph with its implicit links and scores, for Gephi, Cytoscape or networkx."""

import re
from io import BytesIO
from typing import Any

from clsearch.extras import require
from clsearch.influence.scores import Study

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_networkx(study: Study) -> Any:
    """A `DiGraph` with edges from later documents to earlier ones.

    An edge's `kind` is "citation", "implicit" or "both"; the last two have an `ists`.
    """
    graph = require("networkx").DiGraph()
    corpus = study.corpus
    for score in study.influence.documents:
        values = vars(score) | {
            "title": _as_xml(score.title),
            "lang": str(corpus.languages[corpus.places[score.id]]),
        }
        known = {name: value for name, value in values.items() if value is not None and name != "id"}
        graph.add_node(_as_xml(score.id), label=values["title"] or _as_xml(score.id), **known)
    ids = list(map(_as_xml, corpus.ids))
    cited = zip(*corpus.citations.matrix.nonzero(), strict=True)
    graph.add_edges_from(((ids[later], ids[earlier]) for later, earlier in cited), kind="citation")
    links = study.links.tocoo()
    for later, earlier, ists in zip(links.row.tolist(), links.col.tolist(), links.data.tolist(), strict=True):
        kind = "both" if graph.has_edge(ids[later], ids[earlier]) else "implicit"
        graph.add_edge(ids[later], ids[earlier], kind=kind, ists=round(ists, 4))
    return graph


def to_graphml(study: Study) -> str:
    written = BytesIO()
    require("networkx").write_graphml(to_networkx(study), written, named_key_ids=True)
    return written.getvalue().decode()


def _as_xml(text: str) -> str:
    """XML cannot hold control characters even escaped, so they are spelled out."""
    return _NOT_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
