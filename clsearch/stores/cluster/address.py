"""A server's URL and credentials, kept apart so that the first can be shown."""

import os
import re
import ssl
from base64 import b64encode
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote

from clsearch.errors import ClsearchError

_URL = re.compile(
    r"(?P<scheme>https?)://(?:(?P<user>.*)@)?(?P<host>[\w.-]+|\[[\da-f:.]+\])(?::(?P<port>\d{1,5}))?"
    r"(?P<path>/[\w./~-]*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Address:
    urls: tuple[str, ...]
    """Nodes of one cluster, each with its port."""
    headers: dict[str, str] = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> Self:
        """One URL, or several with commas. Credentials in a URL win over those in the environment."""
        urls, login = [], None
        for each in re.split(r",\s*(?=https?://)", text.strip()):
            if not (found := _URL.fullmatch(each)) or int(found["port"] or 0) > 65535:
                # Not quoted, since what cannot be parsed may hold a password anywhere.
                raise ClsearchError(
                    "the URL must look like https://host:9200 or https://user:password@host:9200"
                )
            scheme = found["scheme"].lower()
            port = found["port"] or {"http": 80, "https": 443}[scheme]
            urls.append(f"{scheme}://{found['host']}:{port}{(found['path'] or '').rstrip('/')}")
            login = login or found["user"]
        return cls(tuple(urls), _authorization(login))

    def __str__(self) -> str:
        return ",".join(self.urls)

    def tls(self) -> ssl.SSLContext | None:
        """Always verifies, against CLSEARCH_CA_CERTS or else the system's authorities."""
        if not self.urls[0].startswith("https"):
            return None
        authority = os.path.expanduser(os.environ.get("CLSEARCH_CA_CERTS", ""))  # noqa: PTH111
        try:
            context = ssl.create_default_context(cafile=authority or None)
        except OSError as error:
            raise ClsearchError(
                f"CLSEARCH_CA_CERTS must name a PEM certificate, and {authority} is none: {error.strerror}"
            ) from None
        if not authority:
            import certifi

            context.load_verify_locations(certifi.where())
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # the CA that Elasticsearch makes has no key usage
        return context


def _authorization(login: str | None) -> dict[str, str]:
    if login:
        user, _, password = map(unquote, login.partition(":"))
        return _basic(user, password or os.environ.get("CLSEARCH_PASSWORD", ""))
    if key := os.environ.get("CLSEARCH_API_KEY", "").strip():
        encoded = b64encode(key.encode()).decode() if ":" in key else key
        if not re.fullmatch(r"[!-~]+", encoded):
            raise ClsearchError("CLSEARCH_API_KEY must hold an encoded key, or ID:KEY")
        return {"authorization": f"ApiKey {encoded}"}
    if user := os.environ.get("CLSEARCH_USER", ""):
        return _basic(user, os.environ.get("CLSEARCH_PASSWORD", ""))
    return {}


def _basic(user: str, password: str) -> dict[str, str]:
    return {"authorization": f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"}
