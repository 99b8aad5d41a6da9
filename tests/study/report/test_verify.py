"""`verify`, and tables as text, on made-up scores."""

import numpy as np
import pandas as pd
from made_up import NOISE, tables

from csrbm.reporting import typeset
from csrbm.study.report.verify import compare


def test_verify_compares_only_the_same_reading_and_lambda():
    reference = (
        tables(NOISE / 1000)["sweep"].drop(columns="recipe").assign(reading="log", strength=0.1)
    )
    is_small = reference["hidden_units"] == 16
    for other in ({"reading": np.where(is_small, "linear", "log")}, {"strength": 0.1 + is_small}):
        compared = compare([reference.assign(**other)], [reference])
        assert set(compared["hidden_units"]) == {"100"}


def test_verify_shows_where_a_run_strays():
    reference = tables(NOISE / 1000)["deep"].assign(hidden_units=16)
    yours = reference.assign(accuracy=reference["accuracy"] + 0.001)
    assert compare([yours], [reference])["agrees"].all()
    worse = yours.assign(accuracy=yours["accuracy"] - 0.02 * yours["method"].eq("plain"))
    strays = compare([worse], [reference]).query("~agrees")
    assert strays[["model", "method", "measure"]].to_numpy().tolist() == [
        ["dbm", "plain", "accuracy"]
    ]


def test_users_text_stays_text_in_tables_and_numbers_align_to_the_right():
    frame = pd.DataFrame({"method": ["m"], "accuracy": [0.5], "accuracy_ci95": [0.012]})
    cells = typeset.cells(frame, {"m": "a|b_c <i> 5% \\x"})
    assert typeset.markdown(cells).splitlines()[2] == r"| a\|b\_c \<i\> 5% \\x | 50.00 ± 1.20 |"
    latex = typeset.latex(cells)
    assert r"a\textbar{}b\_c \textless{}i\textgreater{} 5\% \textbackslash{}x" in latex
    assert latex.startswith(r"\begin{tabular}{lr}")
