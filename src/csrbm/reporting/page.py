"""A page that holds its own style and pictures."""

import base64
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_PACKAGE = Path(__file__).parents[1]


def render(template: str, pictures: dict[str, bytes], **variables: Any) -> str:
    """`template` is a path from the package's root, and `pictures` are PNGs."""
    environment = Environment(
        loader=FileSystemLoader(_PACKAGE), autoescape=True, undefined=StrictUndefined
    )
    figures = {name: base64.b64encode(png).decode() for name, png in pictures.items()}
    return environment.get_template(template).render(figures=figures, **variables)
