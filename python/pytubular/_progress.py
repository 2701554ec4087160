"""Shows long work, as a bar in a notebook and as one line on a terminal."""

import html
import sys
import time
from typing import Any

# Work that ends within so many seconds shows nothing, and longer work is redrawn no more often than the period.
DELAY, PERIOD = 0.5, 0.1


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class Progress:
    def __init__(self) -> None:
        self._due = time.monotonic() + DELAY
        self._bar: Any = None
        self._has_line = False

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def update(self, stage: str, done: float) -> None:
        """Says that a share, from 0 to 1, of a stage is finished."""
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + PERIOD
        if in_notebook():
            self._draw(f'<progress value="{done:.3f}"></progress> {html.escape(stage)}', f"{done:.0%} {stage}")
        elif sys.stderr is not None and sys.stderr.isatty():
            self._has_line = True
            print(f"\r\x1b[K{done:4.0%} {stage}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._bar is not None:
            self._draw("", "")
        if self._has_line:
            self._has_line = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def _draw(self, markup: str, text: str) -> None:
        forms = {"text/html": markup, "text/plain": text}
        if self._bar is None:
            self._bar = sys.modules["IPython.display"].display(forms, raw=True, display_id=True)
        else:
            self._bar.update(forms, raw=True)
