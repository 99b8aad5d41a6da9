"""One look for all figures, and one colour and marker for each method."""

import io
import zlib
from typing import Any

from matplotlib.figure import Figure

WIDTH = 7.2  # inches: two columns of a journal page

RC: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "0.92",
    "axes.axisbelow": True,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a label with dollar signs stays text
}

# Okabe and Ito's colours, then Tol's. Orange is the rule's alone.
# Markers tell methods apart in grey too.
_KNOWN = {
    "plain": ("#000000", "o"),
    "squared_error": ("#0072B2", "s"),
    "cross_entropy": ("#009E73", "^"),
    "competitive": ("#D55E00", "D"),
    "random_winner": ("#CC79A7", "X"),
    "uniform_inhibition": ("#56B4E9", "P"),
    "competitive_shared": ("#882255", "h"),
    "competitive_log": ("#999933", "P"),
    "competitive_absolute": ("#777777", "x"),
    "competitive_linear": ("#AA4499", "d"),
    "competitive_cosine": ("#44AA99", "p"),
    "competitive_cosine_log": ("#332288", "*"),
    "competitive_product_linear": ("#CC6677", "8"),
    "competitive_dissimilar": ("#117733", "+"),
    "sparse_group": ("#56B4E9", "v"),
    "dropout": ("#999933", "<"),
    "raw": ("#777777", "X"),
    "pca": ("#117733", "h"),
    "nmf": ("#882255", "H"),
    "som": ("#882255", ">"),
}
_SPARE_COLOURS = ("#332288", "#44AA99", "#AA4499", "#117733", "#777777")
_SPARE_MARKERS = "ph*d"

KERNELS = {"linear": "Linear SVM", "rbf": "RBF SVM"}


def method_style(method: str) -> dict[str, Any]:
    """It depends on the name alone, so a method looks the same in every figure and run."""
    code = zlib.crc32(method.encode())
    spare = _SPARE_COLOURS[code % len(_SPARE_COLOURS)], _SPARE_MARKERS[code % len(_SPARE_MARKERS)]
    colour, marker = _KNOWN.get(method, spare)
    return {"color": colour, "marker": marker}


def png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png")
    return buffer.getvalue()


class NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        """So that a notebook shows it without pyplot."""
        return png(self)
