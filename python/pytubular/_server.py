"""A remote server, through the same functions."""

import functools
import http.client
import urllib.parse
from collections.abc import Mapping
from typing import Any

from ._client import CSV, NPY, Client
from ._errors import TubularError
from ._measuring import Measuring
from ._model import Model
from ._program import read_rows
from ._results import Plot, Result
from ._table import Table

# A server answers or gives up within eight minutes.
TIMEOUT = 600


class Server(Measuring):
    """A running `tubular serve`. It measures, and answers for its models, but does not train."""

    def __init__(self, url: str, token: str | None = None, timeout: float = TIMEOUT) -> None:
        parts = urllib.parse.urlsplit(url)
        kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise TubularError(f"{url} is no address of a server; give one such as http://localhost:8080")
        self.url = url
        connect = functools.partial(kind, parts.hostname, parts.port or kind.default_port, timeout=timeout)
        self._client = Client(connect, parts.path.rstrip("/"), token)

    def __repr__(self) -> str:
        return f"pytubular.connect({self.url!r})"

    def models(self) -> list[Result]:
        return [Result(fields) for fields in self._client.ask("models").json()["models"]]

    def load(self, name: str) -> Model:
        return Model(self._client, name)

    def _ask(self, command: str, tables: Mapping[str, Table], options: Mapping[str, Any], rows: str = "", plot: Plot = False) -> Result:
        if plot or command == "radius" and rows or isinstance(options.get("labels"), Table):
            raise TubularError(f"a server gives no plot, local radius or dimension by a list of labels; use pytubular.{command}")
        fields = {**tables, **options}
        result = Result(self._client.ask(command, fields).json())
        if rows in (".csv", ".npy"):
            result.table = read_rows(self._client.ask(command, fields, CSV if rows == ".csv" else NPY).body)
        return result


def connect(url: str, *, token: str | None = None, timeout: float = TIMEOUT) -> Server:
    """Uses a server in place of this machine. `token` is its TUBULAR_TOKEN, if it has one."""
    server = Server(url, token, timeout)
    server.models()
    return server
