"""Requests to the API, over connections that are kept open."""

import contextlib
import http.client
import json
import os
import secrets
import time
import weakref
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ._errors import TubularError
from ._table import Pieces, Table

JSON, NPY, CSV, PNG = "application/json", "application/x-npy", "text/csv", "image/png"

# A server that is busy, or that limits its clients, is asked so many times, with at most so many seconds between.
ATTEMPTS, LONGEST_WAIT = 4, 5
PIECE_BYTES = 1 << 20


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> dict[str, Any]:
        try:
            fields: dict[str, Any] = json.loads(self.body)
        except ValueError as error:
            raise TubularError(f"the answer, of status {self.status}, is not Tubular's; check the server's address") from error
        return fields


def _jsonable(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _body(fields: Mapping[str, Any]) -> tuple[Pieces, str]:
    """JSON, or a form if a field is a table."""
    given = {name: value for name, value in fields.items() if value is not None}
    if not any(isinstance(value, Table) for value in given.values()):
        return [json.dumps(given, default=_jsonable).encode()], JSON
    boundary = secrets.token_hex(16)
    pieces: Pieces = []
    for name, value in given.items():
        pieces.append(f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n'.encode())
        pieces += value.contents() if isinstance(value, Table) else [_form_text(name, value).encode()]
        pieces.append(b"\r\n")
    return [*pieces, f"--{boundary}--\r\n".encode()], f"multipart/form-data; boundary={boundary}"


def _form_text(name: str, value: Any) -> str:
    if name == "columns":
        return ",".join(value)
    return value if isinstance(value, str) else json.dumps(value, default=_jsonable)


def _close_all(idle: dict[int, list[http.client.HTTPConnection]]) -> None:
    for connection in idle.pop(os.getpid(), []):
        connection.close()


class Client:
    """Threads and forked processes may share it."""

    def __init__(self, connect: Callable[[], http.client.HTTPConnection], prefix: str = "", token: str | None = None) -> None:
        self._connect = connect
        self._prefix = prefix
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        # By process, since a forked one must not use its parent's.
        self._idle: dict[int, list[http.client.HTTPConnection]] = {}
        weakref.finalize(self, _close_all, self._idle)

    def close(self) -> None:
        _close_all(self._idle)

    def ask(
        self, route: str, fields: Mapping[str, Any] | None = None, accept: str = JSON, watch: Callable[[bytes], None] | None = None
    ) -> Answer:
        """A GET, or with fields a POST. `watch` sees each piece of the answer as it comes."""
        body, headers = None, {**self._headers, "Accept": accept}
        if fields is not None:
            body, headers["Content-Type"] = _body(fields)
            headers["Content-Length"] = str(sum(map(len, body)))
        for attempt in range(1, ATTEMPTS + 1):
            answer = self._exchange(f"{self._prefix}/v1/{route}", body, headers, watch)
            wait = answer.headers.get("Retry-After", "")
            if not wait.isdigit() or attempt == ATTEMPTS:
                break
            time.sleep(min(int(wait), LONGEST_WAIT))
        if answer.status != http.HTTPStatus.OK:
            refusal = answer.json()
            raise TubularError(refusal.get("error", f"the server answered with status {answer.status}"), refusal.get("code"))
        return answer

    def _exchange(self, path: str, body: Pieces | None, headers: dict[str, str], watch: Callable[[bytes], None] | None) -> Answer:
        idle = self._idle.setdefault(os.getpid(), [])
        while True:
            try:
                connection, is_reused = idle.pop(), True
            except IndexError:
                connection, is_reused = self._connect(), False
            try:
                answer = _send(connection, path, body, headers, watch)
            except BaseException as error:
                # Hanging up stops the server's work, which is how Ctrl-C reaches it.
                connection.close()
                # A server hangs up on idle connections, and no request changes anything, so it can be sent again.
                if is_reused and isinstance(error, OSError) and not isinstance(error, TimeoutError):
                    continue
                if isinstance(error, OSError | http.client.HTTPException):
                    raise TubularError(f"no whole answer came from {connection.host}: {error}") from error
                raise
            if connection.sock is not None:
                idle.append(connection)
            return answer


def _send(
    connection: http.client.HTTPConnection, path: str, body: Pieces | None, headers: dict[str, str], watch: Callable[[bytes], None] | None
) -> Answer:
    # A server may refuse a long body before it has all come.
    with contextlib.suppress(BrokenPipeError):
        connection.request("GET" if body is None else "POST", path, body, headers)
    response, pieces = connection.getresponse(), []
    while piece := response.read(PIECE_BYTES):
        pieces.append(piece)
        if watch is not None:
            watch(piece)
    if response.length:
        raise http.client.IncompleteRead(b"", response.length)
    return Answer(response.status, response.headers, b"".join(pieces))
