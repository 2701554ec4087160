"""Runs one command of the program."""

import csv
import io
import json
import logging
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from ._errors import TubularError
from ._progress import Progress
from ._results import Picture, Plot, Result, is_wanted
from ._table import Array, Table

log = logging.getLogger("pytubular")

ERROR_MARK, PROGRESS_MARK = "tubular: ", "\x1e"
# The seconds that a command gets to save its checkpoint after Ctrl-C.
PATIENCE = 3
# The flags whose values are split at commas. Any other takes a list by being repeated.
LIST_FLAGS = {"columns", "plot_columns", "label_names"}
RANGE_FLAGS = {"box", "region"}


def program() -> str:
    path = os.environ.get("TUBULAR_PROGRAM") or str(Path(__file__).parent / "bin" / "tubular")
    if not os.path.isfile(path):
        raise TubularError(f"the program is not at {path}; install the package's wheel, or set TUBULAR_PROGRAM to a built bin/tubular")
    return path


def start(arguments: Sequence[str], stdin: Any, stdout: Any, stderr: Any) -> "subprocess.Popen[bytes]":
    """The process ends when its standard input does. In a session of its own, it hears of Ctrl-C only from Python."""
    return subprocess.Popen([program(), *arguments], stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True)


def failure(messages: Sequence[str], status: int | None) -> TubularError:
    for line in reversed(messages):
        if line.startswith(ERROR_MARK):
            return TubularError(line.removeprefix(ERROR_MARK))
    if status == -signal.SIGKILL:
        return TubularError("the program was killed, perhaps for want of memory")
    return TubularError("\n".join([f"the program ended with status {status}", *messages[:20]]))


def comma_list(items: Sequence[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(items)
    return line.getvalue()


def ranges(ends: Any) -> str | None:
    """Writes (-3, 3) as -3:3, and two such pairs with a comma between."""
    if ends is None or isinstance(ends, str):
        return ends
    if np.size(ends) % 2:
        raise TubularError(f"{ends} is no range; give its two ends, as in (-3, 3)")
    return ",".join(f"{low}:{high}" for low, high in np.reshape(ends, (-1, 2)))


def read_array(contents: bytes) -> Array:
    array: Array = np.load(io.BytesIO(contents))
    return array


def read_rows(contents: bytes) -> pd.DataFrame:
    if contents.startswith(b"\x93NUMPY"):
        return pd.DataFrame(read_array(contents), copy=False)
    return pd.read_csv(io.BytesIO(contents), float_precision="round_trip", skip_blank_lines=False)


class Job:
    """A private folder for the files of one command."""

    def __enter__(self) -> "Job":
        self._folder = tempfile.TemporaryDirectory(prefix="pytubular-")
        self._picture: Path | None = None
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.cleanup()

    def path(self, name: str) -> Path:
        return Path(self._folder.name, name)

    def file(self, name: str, table: Table) -> str:
        """Messages call the data by this name."""
        if table.path is not None:
            # The program would take - for its standard input.
            return os.path.join(".", table.path) if table.path == "-" else table.path
        with self.path(name).open("wb") as file:
            file.writelines(table.contents())
        return str(self.path(name))

    def plot(self, plot: Plot) -> Path | None:
        """The value of --plot, whose PNG becomes the result's picture."""
        if is_wanted(plot):
            self._picture = self.path("plot.png") if isinstance(plot, bool | None) else Path(plot)
        return self._picture

    def run(self, command: str, arguments: Sequence[object], options: Mapping[str, Any]) -> Result:
        flags = [flag for name, value in options.items() for flag in self._flags(name, value)]
        with tempfile.TemporaryFile() as printed:
            notes = self._follow([command, f"--attached={self._folder.name}", "--json", *flags, "--", *map(str, arguments)], printed)
            printed.seek(0)
            result = Result(json.loads(printed.readline()), self._tidy(printed.read()))
        result.notes = notes
        if self._picture is not None and self._picture.suffix.lower() == ".png":
            result.picture = Picture(self._picture.read_bytes())
        return result

    def _flags(self, name: str, value: Any) -> Iterator[str]:
        flag = "--" + {"n": "count"}.get(name, name).rstrip("_").replace("_", "-")
        if isinstance(value, Table):
            yield f"{flag}={self.file(name, value)}"
        elif name in RANGE_FLAGS and value is not None:
            yield f"{flag}={ranges(value)}"
        elif isinstance(value, bool | np.bool_):
            yield f"{flag}={str(value).lower()}"
        elif isinstance(value, Mapping):
            yield from (f"{flag}={key}={item}" for key, item in value.items())
        elif pd.api.types.is_list_like(value):
            yield from (f"{flag}={item}" for item in ([comma_list(list(value))] if name in LIST_FLAGS else value))
        elif value is not None:
            yield f"{flag}={value}"

    def page(self, path: Path) -> str:
        """Reads a report, from which the name of this folder is taken out."""
        page = self._tidy(path.read_bytes())
        path.write_text(page, encoding="utf-8")
        return page

    def _tidy(self, text: bytes) -> str:
        return text.decode(errors="replace").replace(self._folder.name + os.sep, "")

    def _follow(self, arguments: Sequence[str], printed: IO[bytes]) -> list[str]:
        """Shows the command's progress and notes until it ends, and returns the notes."""
        messages: list[str] = []
        with Progress() as progress, start(arguments, subprocess.PIPE, printed, subprocess.PIPE) as process:
            try:
                for raw in process.stderr or ():
                    line = self._tidy(raw).rstrip("\n")
                    if line.startswith(PROGRESS_MARK):
                        progress.update(*json.loads(line.removeprefix(PROGRESS_MARK)))
                        continue
                    messages.append(line)
                    if not line.startswith(ERROR_MARK):
                        progress.clear()
                        log.warning("%s", line)
                process.wait()
            finally:
                _stop(process)
        if process.returncode != 0:
            raise failure(messages, process.returncode)
        return messages


def _stop(process: "subprocess.Popen[bytes]") -> None:
    try:
        process.terminate()
        process.wait(PATIENCE)
    except subprocess.TimeoutExpired:
        pass
    finally:
        process.kill()
        process.wait()
