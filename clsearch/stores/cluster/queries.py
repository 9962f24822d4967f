"""Request bodies in each engine's dialect, and the matches in their answers. Nothing is sent from here."""

from collections.abc import Mapping
from heapq import nlargest
from typing import Any

from clsearch.filter import Filter
from clsearch.lexicon.vectors import Vectors, pack
from clsearch.stores.cluster.connection import Json
from clsearch.stores.cluster.records import document_key, facet, term_key
from clsearch.stores.protocol import MOST_HITS, Match, Query, TermQuery
from clsearch.text.terms import PAIR, lemma_of

_MOST_CLAUSES = 1_000  # the engines refuse 1,024; past this, a query loses its lightest terms
_LEAST_CANDIDATES = 200  # that the graph search keeps in hand


def columns(*names: str) -> Json:
    """Asks for doc values alone, which spares the engine unpacking each hit's whole source."""
    return {"_source": False, "stored_fields": "_none_", "docvalue_fields": names, "track_total_hits": False}


def request(query: Query, engine: str) -> Json:
    size = min(query.count, MOST_HITS)
    conditions = _conditions(query.filter)
    body = {"size": size, **columns("id")}
    if not isinstance(query, TermQuery):
        return body | nearest(query.vector, size, conditions, engine)
    if query.passages:
        del body["stored_fields"]  # inner hits need them
    # Ties go by id, so that every copy of a shard gives the same list.
    return body | {"query": _keywords(query, conditions, engine), "sort": ["_score", "id"]}


def matches(query: Query, answer: Json) -> list[Match]:
    found = [
        Match(
            hit["fields"]["id"][0],
            hit["_score"] if isinstance(query, TermQuery) else 2 * hit["_score"] - 1,
            hit["inner_hits"]["passages"]["hits"]["hits"][0]["_nested"]["offset"] if query.passages else None,
        )
        for hit in answer["hits"]["hits"]
    ]
    return sorted((match for match in found if match.score > 0), key=lambda match: (-match.score, match.id))


def nearest(vector: Vectors, count: int, conditions: list[Json], engine: str) -> Json:
    """The filter is inside the clause, since outside it would only thin out a list that is cut already."""
    candidates = min(max(2 * count, _LEAST_CANDIDATES), MOST_HITS)
    values = pack(vector).tolist()
    knn: Json = {"filter": {"bool": {"filter": conditions}}} if conditions else {}
    if engine == "opensearch":
        return {"query": {"knn": {"vector": knn | {"vector": values, "k": candidates}}}}
    return {"query": {"knn": knn | {"field": "vector", "query_vector": values, "num_candidates": candidates}}}


def plain_query(weights: Mapping[str, float], field: str = "text") -> Json:
    """Weighted terms as a query on an ordinary text field, for an index that clsearch did not make."""
    clauses = [
        {"match": {field: {"query": _words(term), "operator": "and", "boost": round(weight, 6)}}}
        for term, weight in _heaviest(weights, _MOST_CLAUSES // 2)
    ]
    return {"query": {"bool": {"should": clauses, "minimum_should_match": 1}}}


def _words(term: str) -> str:
    return " ".join(map(lemma_of, term.split(PAIR)))


def _heaviest(weights: Mapping[str, float], count: int) -> list[tuple[str, float]]:
    return nlargest(
        count, ((term, float(w)) for term, w in weights.items() if w > 0), key=lambda item: item[1]
    )


def _keywords(query: TermQuery, conditions: list[Json], engine: str) -> Json:
    field = "passages.terms" if query.passages else "terms"
    taken = sum(len(values) for _, values in query.filter.where if any(v.endswith("*") for v in values))
    clauses = [
        _weighted(field, term_key(term), weight, engine)
        for term, weight in _heaviest(query.weights, max(_MOST_CLAUSES - taken - len(conditions), 100))
    ]
    if not clauses:
        return {"match_none": {}}
    scoring = {"bool": {"should": clauses}}
    scoring = _best_passage(scoring) if query.passages else scoring
    return {"bool": {"must": scoring, "filter": conditions}} if conditions else scoring


def _weighted(field: str, key: str, weight: float, engine: str) -> Json:
    """Scores the weight times the value that is stored for the key."""
    if engine == "opensearch":
        return {"rank_feature": {"field": f"{field}.{key}", "linear": {}, "boost": weight}}
    return {"term": {field: {"value": key, "boost": weight}}}


def _best_passage(query: Json) -> Json:
    which = {"size": 1, "_source": False}
    return {"nested": {"path": "passages", "query": query, "score_mode": "max", "inner_hits": which}}


def _conditions(filter: Filter) -> list[Json]:
    conditions: list[Json] = []
    if filter.languages:
        conditions.append({"terms": {"lang": filter.languages}})
    if filter.before:
        conditions.append({"range": {"clsearch.earliest": {"lt": filter.before}}})
    for name, values in filter.where:
        exact: Any = {
            "terms": {"facets": [facet(name, value) for value in values if not value.endswith("*")]}
        }
        starts = [{"prefix": {"facets": facet(name, value[:-1])}} for value in values if value.endswith("*")]
        conditions.append({"bool": {"should": [exact, *starts]}} if starts else exact)
    conditions += [{"terms": {"lemmas": [term_key(term) for term in group]}} for group in filter.terms]
    if filter.exclude:
        conditions.append(
            {"bool": {"must_not": {"ids": {"values": list(map(document_key, filter.exclude))}}}}
        )
    return conditions
