"""How people write missing values, numbers, categories and the names of columns."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array

GAPS = {"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"}
_TRUTHS = {"true", "false", "yes", "no"}
YES, NO = {"true", "yes", "1", "T", "t", "Y", "y"}, {"false", "no", "0", "F", "f", "N", "n"}

# A unit says what stands round the digits, as in "${}", "{}%" and "{} kg".
NO_UNIT = "{}"
_MONEY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺]"
_DIGITS = {
    "point": r"(\d+|[1-9]\d{0,2}([,' ]\d\d)*([,' ]\d{3})+|(?=\.\d))(\.\d*)?",
    "comma": r"(\d+|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?",
}
_NUMBER = {
    decimal: re.compile(
        rf"(?P<sign>[-+]?)(?P<before>{_MONEY})? ?(?P<late_sign>-?)"
        rf"(?P<digits>{digits}([eE][-+]?\d+)?)"
        rf"( ?(?P<symbol>[%‰°]|{_MONEY})|(?P<word> (°|[^\W\d_])[^\d\s{{}}]{{0,7}}))?"
    )
    for decimal, digits in _DIGITS.items()
}
_PLAIN = {"point": str.maketrans("", "", ",' "), "comma": str.maketrans(",", ".", ".' ")}
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2019", "--'")
_FORMULA = re.compile(r"\s*([=@]|[-+]+[^-+])")  # a lone sign is text to a spreadsheet
_ESCAPE = re.compile(rf"^'(?={_FORMULA.pattern})")


def tidy(cell: object) -> str:
    """Stripped text, with one Unicode form for accents that can be typed in two ways."""
    return unicodedata.normalize("NFC", str(cell).strip())


def category_key(text: str) -> str:
    """Equal for two spellings of one category: 1 and 1.0, or Yes and yes."""
    text = _ESCAPE.sub("", text)
    if text.lower() in _TRUTHS:
        return text.lower()
    return re.sub(r"^(-?\d+)\.0+$", r"\1", text)


def word_key(text: str) -> str:
    """Like `category_key`, but oak, Oak and OAK. are equal. Short codes like Aa keep case."""
    word = unicodedata.normalize("NFKC", _ESCAPE.sub("", text)).casefold().rstrip(".")
    return word if len(set(filter(str.isalpha, word))) > 2 else category_key(text)


def name_key(name: object) -> str:
    return re.sub(r"[\s_]+", " ", tidy(name).casefold())


def distinct_names(names: Iterable[object]) -> list[str]:
    """As pandas makes them: "Unnamed: 0" for none, and "a.1" for a second "a"."""
    found: dict[str, None] = {}
    for number, name in enumerate(names):
        stem = candidate = tidy(name) or f"Unnamed: {number}"
        copies = 0
        while candidate in found:
            copies += 1
            candidate = f"{stem}.{copies}"
        found[candidate] = None
    return list(found)


def _match(text: str, decimal: str) -> re.Match[str] | None:
    text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return _NUMBER[decimal].fullmatch(re.sub(r"\((.*\d.*)\)", r"-\1", text))


def is_like_a_number(text: str) -> bool:
    """Under either decimal mark, or as a bound such as "<5" or "3+"."""
    return any(_match(text.lstrip("<>=≤≥~ ").rstrip("+-"), decimal) for decimal in _NUMBER)


def bound(text: str) -> str | None:
    """Returns "<" for a text such as "<5", ">" for ">100" or "100+", and else None."""
    if not is_like_a_number(text):
        return None
    if text.startswith(("<", "≤")):
        return "<"
    return ">" if text.startswith((">", "≥")) or text.endswith("+") else None


def escaped(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run. Numbers stay as they are."""
    is_number = any((found := _match(text, decimal)) and not found["word"] for decimal in _NUMBER)
    return f"'{text}" if _FORMULA.match(text) and not is_number else text


def is_money(unit: str) -> bool:
    return bool(re.search(_MONEY, unit))


def numbers(texts: pd.Series, decimal: str) -> tuple[Array, Array]:
    """Each text's value, or NaN if it is no finite number, and its unit."""
    values = np.array(pd.to_numeric(texts, errors="coerce"), float)
    if decimal == "comma":
        values[texts.str.contains(".", regex=False).to_numpy(bool)] = np.nan
    units, cells = np.full(len(texts), NO_UNIT, object), texts.to_numpy()
    for i in np.flatnonzero(np.isnan(values)):
        if found := _match(cells[i], decimal):
            sign = -1 if "-" in (found["sign"], found["late_sign"]) else 1
            values[i] = sign * float(found["digits"].translate(_PLAIN[decimal]))
            units[i] = (found["before"] or "") + NO_UNIT + (found["symbol"] or found["word"] or "")
    return np.where(np.isfinite(values), values, np.nan), units
