"""The process that keeps a model loaded.

It has no port and no socket file. Each connection is one end of a socket pair, which is handed to it through its standard input.
"""

import http.client
import os
import socket
import subprocess
import tempfile
import threading
import weakref
from typing import IO

from ._errors import TubularError
from ._program import failure, start

HELD_NAME = "held"


def _end(process: "subprocess.Popen[bytes]", line: socket.socket, messages: IO[bytes], owner: int) -> None:
    # A forked copy leaves the process to its owner.
    if os.getpid() == owner:
        process.kill()
        process.wait()
    line.close()
    messages.close()


class Holder:
    def __init__(self, model: str, device: str) -> None:
        self._lock = threading.Lock()
        self._messages = tempfile.TemporaryFile()
        self._line, theirs = socket.socketpair()
        self._line.settimeout(None)
        with theirs:
            self._process = start(["hold", f"--device={device}", "--", model], theirs, subprocess.DEVNULL, self._messages)
        self.close = weakref.finalize(self, _end, self._process, self._line, self._messages, os.getpid())

    def connect(self) -> http.client.HTTPConnection:
        if not self.close.alive:
            raise TubularError("the model is closed; load it again")
        ours, theirs = socket.socketpair()
        ours.settimeout(None)
        try:
            with theirs, self._lock:
                socket.send_fds(self._line, [b"."], [theirs.fileno()])
                is_taken = bool(self._line.recv(1))
        except ConnectionError:
            is_taken = False
        if not is_taken:
            ours.close()
            status = self._process.wait()
            self._messages.seek(0)
            raise failure(self._messages.read().decode(errors="replace").splitlines(), status)
        connection = http.client.HTTPConnection("localhost")
        # Left on, a closed connection would open itself again, to port 80.
        connection.auto_open = False
        connection.sock = ours
        return connection
