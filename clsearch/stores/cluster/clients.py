"""The official clients behind one small call, which sends bytes and returns a status and parsed JSON."""

import ssl
from collections.abc import Callable, Mapping
from typing import Any

import orjson

from clsearch.errors import ClsearchError
from clsearch.stores.cluster.address import Address

Send = Callable[[str, str, Mapping[str, str], bytes | None, float], tuple[int, Any]]
"""Takes the method, the path with its query, headers, the body, and the seconds to wait."""


class Unreachable(Exception):
    """No answer came. Its text says why, in plain words."""

    def __init__(self, error: BaseException) -> None:
        super().__init__(_cause(error))


def through_client(client: Any) -> Send:
    """The user's own client, with its hosts, credentials and request signing."""
    for kind in type(client).__mro__:
        if kind.__name__ in ("Elasticsearch", "OpenSearch"):
            return _opensearch(client) if kind.__name__ == "OpenSearch" else _elasticsearch(client)
    raise ClsearchError(
        f"a store is a folder, a URL, or an Elasticsearch or OpenSearch client, not {type(client).__name__}"
    )


def through_elastic_transport(address: Address) -> Send:
    """The layer under Elastic's client. Unlike the client, it talks to a server of any version or maker."""
    import elastic_transport as elastic
    from elastic_transport.client_utils import url_to_node_config

    class Quick(elastic.JsonSerializer):  # not every release has a serializer for orjson
        def json_loads(self, data: bytes) -> Any:
            return orjson.loads(data)

    tls = address.tls()
    nodes = [url_to_node_config(url).replace(ssl_context=tls) for url in address.urls]
    transport = elastic.Transport(
        nodes, serializers={"application/json": Quick()}, max_retries=len(nodes) - 1, retry_on_status=()
    )

    def send(method: str, path: str, headers: Mapping[str, str], body: bytes | None, wait: float) -> Any:
        try:
            meta, answer = transport.perform_request(
                method, path, headers={**headers, **address.headers}, body=body, request_timeout=wait
            )
        except elastic.TransportError as error:
            raise Unreachable(error) from None
        return meta.status, answer

    return send


def through_opensearch_client(address: Address) -> Send:
    from opensearchpy import JSONSerializer, OpenSearch

    class Quick(JSONSerializer):
        def loads(self, s: str) -> Any:
            return orjson.loads(s)

    return _opensearch(
        OpenSearch(
            list(address.urls),
            headers=address.headers,
            ssl_context=address.tls(),
            serializer=Quick(),
            pool_maxsize=10,
            max_retries=len(address.urls) - 1,
            retry_on_status=(),
        )
    )


def _elasticsearch(client: Any) -> Send:
    from elastic_transport import TransportError
    from elasticsearch import ApiError

    def send(method: str, path: str, headers: Mapping[str, str], body: bytes | None, wait: float) -> Any:
        # Left alone, the client asks for the API of its own version, and server 8 refuses that of 9.
        kinds = {
            name: f"{kind.replace('/', '/vnd.elasticsearch+')}; compatible-with=8"
            for name, kind in headers.items()
        }
        try:
            patient = client.options(request_timeout=wait)
            return 200, patient.perform_request(method, path, headers=kinds, body=body).body
        except ApiError as error:
            return error.status_code, error.body
        except TransportError as error:
            raise Unreachable(error) from None

    return send


def _opensearch(client: Any) -> Send:
    from opensearchpy import OpenSearchException, TransportError

    def send(method: str, path: str, headers: Mapping[str, str], body: bytes | None, wait: float) -> Any:
        try:
            return 200, client.transport.perform_request(
                method, path, params={"request_timeout": wait}, headers=dict(headers), body=body
            )
        except OpenSearchException as error:
            if isinstance(error, TransportError) and isinstance(error.status_code, int):
                return error.status_code, error.info
            raise Unreachable(error) from None

    return send


def _cause(error: BaseException) -> str:
    """The clients wrap the socket's error twice over."""
    chain = [error]
    for each in chain:
        inner = (*each.args, *getattr(each, "errors", ()), each.__cause__)
        chain += [one for one in inner if isinstance(one, BaseException) and one not in chain]
    for each in chain:
        if isinstance(each, ssl.SSLCertVerificationError):
            return (
                f"its certificate cannot be verified ({each.verify_message.rstrip('.')}); "
                "check the host name, and set CLSEARCH_CA_CERTS to the PEM file of its authority"
            )
        if isinstance(each, ssl.SSLError):
            return f"TLS failed ({each.reason}); the server may expect http://"
        if isinstance(each, TimeoutError):
            return "it did not answer in time"
        if isinstance(each, ConnectionResetError):
            return "it closed the connection; an http:// URL may have to be https://"
        if isinstance(each, OSError) and each.strerror:
            return f"{each.strerror.lower()}; check the URL, and that the server runs"
    return "its answer is not a search engine's; check the URL"
