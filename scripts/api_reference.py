"""Write docs/api.md from the docstrings: python scripts/api_reference.py"""

import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import csrbm

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
_INTRODUCTION = """# API reference

`python scripts/api_reference.py` makes this page from the docstrings. Every name is in `csrbm`.
Estimators also have what they inherit from scikit-learn, such as `get_params` and `fit_transform`.
[The library](library.md) shows them by example.
"""


def signature(name: str, function: Any) -> str:
    """Without annotations, whose text differs between versions of Python and NumPy."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def markdown(item: Any) -> str:
    """Sections get bold headings, and their `names : meaning` lines become lists."""

    def entry(found: re.Match[str]) -> str:
        names = ", ".join(f"`{name}`" for name in found[1].split(", "))
        return f"- {names} ({found[2]}): " if found[2] else f"- {names}:"

    text = re.sub(r"^(\w+)\n-+$", r"**\1**\n", inspect.getdoc(item) or "", flags=re.MULTILINE)
    text = re.sub(r"^([\w, ]+) :(?: (.*)\n +(?=[A-Z`\"]|log ))?", entry, text, flags=re.MULTILINE)
    text, _, example = text.partition("**Examples**\n\n")
    # Outside code, Markdown would take <q> for a tag and * for emphasis.
    text = re.sub(r"`.*?`|([<]|(?<= )\*(?= ))", lambda m: "\\" + m[1] if m[1] else m[0], text)
    return f"{text}```pycon\n{example}\n```" if example else text


def methods(kind: type) -> dict[str, Any]:
    return {
        name: method
        for name, method in inspect.getmembers(kind, inspect.isfunction)
        if not name.startswith("_") and method.__module__.startswith("csrbm.")
    }


def blocks() -> Iterator[str]:
    names = list(csrbm._MODULES)
    yield _INTRODUCTION
    yield ", ".join(f"[`{name}`](#{name.lower()})" for name in names)
    first_owners: dict[Any, str] = {}
    for name in names:
        item = getattr(csrbm, name)
        call = textwrap.fill(signature(name, item), 100, subsequent_indent="    ")
        yield f"## {name}\n\n```text\n{call}\n```\n\n{markdown(item)}"
        shared: dict[str, list[str]] = {}
        for key, method in methods(item).items() if inspect.isclass(item) else ():
            if (owner := first_owners.setdefault(method, name)) == name:
                yield f"### `{signature(f'{name}.{key}', method)}`\n\n{markdown(method)}"
            else:
                shared.setdefault(owner, []).append(f"`{key}`")
        for owner, keys in shared.items():
            yield f"As for [`{owner}`](#{owner.lower()}): {', '.join(keys)}."


def page() -> str:
    return "\n\n".join(block.strip() for block in blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
