"""The texts that stand for labels.

The program reads a file, in which NA is a gap and 1.50 is 1.5. In a DataFrame those are labels, so they are sent in quotation marks.
"""

import json
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from ._values import plain

GAP = re.compile(r"|-?nan|n/?a|null|none|<na>|nat|\?|\\N|#(N/A|[A-Z/0]+[!?]).*", re.IGNORECASE)
_NUMBER = re.compile(r"[-+−]?(inf|infinity|[\d.]+([ed][-+−]?\d+)?)", re.IGNORECASE)
_DIGITS = re.compile(r"[0-9]+")
# The program writes the numbers of this range without an exponent, and reads whole ones below its top exactly.
_SMALLEST, EXACT = 1e-9, 10**15


def bare_text(value: Any) -> str:
    """A value as the program would write it."""
    value = plain(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and (value == 0 or _SMALLEST <= abs(value) < EXACT):
        return np.format_float_positional(value + 0, trim="-")
    return str(value)


def quote(text: str) -> str:
    """Leaves a text alone unless the program would take it for another."""
    if not text.isprintable():
        return json.dumps(text)
    is_number = _NUMBER.fullmatch(text) and not _DIGITS.fullmatch(text)
    if is_number or GAP.fullmatch(text) or text != text.strip() or text.startswith('"'):
        return json.dumps(text, ensure_ascii=False)
    return text


def unquote(text: str) -> str:
    return str(json.loads(text)) if text.startswith('"') else text


def label_texts(values: Iterable[Any]) -> dict[str, Any]:
    """Gives each of some distinct values a text of its own."""
    labels: dict[str, Any] = {}
    for value in map(plain, values):
        text = bare_text(value)
        if not isinstance(value, int | float) or isinstance(value, float) and "e" in text or text.endswith("inf"):
            text = quote(text)
        # 1 and "1" are two labels.
        while text in labels:
            text = json.dumps(text)
        labels[text] = value
    return labels
