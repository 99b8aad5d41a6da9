"""One row for each of the paper's eight claims: what it says, and what each trial measured."""

import pandas as pd

from csrbm.study.experiments.claims.outcome import OVER_READINGS, Outcome, at_sizes, span, value
from csrbm.study.experiments.claims.verdicts import DEPENDS, UNTESTED, WORDS, of_claim
from csrbm.study.shared import published

_ACCURACY, _GAIN = published.DBM_ACCURACY, published.SPARSENESS_GAIN
_LEADS = [100 * (_ACCURACY["competitive"] - _ACCURACY[name]) for name in ("squared_error", "plain")]
# What the paper says, and the tests that judge it. A claim in two halves gives each a name.
_CLAIMS = {
    "C1": ("The rule's features classify better than the older penalties'", {"accuracy": ""}),
    "C2": (
        f"It removes {published.PLAIN_BAD_FILTERS} near-duplicate filters, and its filters differ "
        "most",
        {"duplicates": "Near-duplicates removed", "homogeneity": "Filters differ most"},
    ),
    "C3": ("Its units are sparser than theirs", {"sparseness": ""}),
    "C4": (f"Its DBM scores {_ACCURACY['competitive']:.2%}", {"dbm": ""}),
    "C5": (
        f"That is {_LEADS[0]:.2f} points above the squared-error DBM, and {_LEADS[1]:.2f} above "
        "the plain one",
        {"dbm_lead": ""},
    ),
    "C6": (
        f"Its DBM is {_GAIN['squared_error']:.1%} and {_GAIN['plain']:.1%} sparser than those two",
        {"dbm_sparseness_fine_tuned": ""},
    ),
    "C7": (
        "It makes units sparse with no coefficient, and inhibition grows as the model fits",
        {"no_coefficient": "Sparse with no coefficient", "inhibition": "Inhibition grows"},
    ),
    "C8": ("It trains more efficiently", {"work": ""}),
}
# The paper's figures are for MNIST, and stand beside no other data.
_WITHOUT_FIGURES = {
    "C4": "Its DBM reaches a stated accuracy on MNIST",
    "C5": "Its DBM is more accurate than the squared-error DBM and the plain one",
    "C6": "Its DBM is sparser than those two",
}
# What stands before a number that has no unit to explain it.
_MEASURES = {
    "homogeneity": "homogeneity ",
    "sparseness": "Hoyer ",
    "dbm_sparseness_fine_tuned": "Hoyer ",
    "no_coefficient": "Hoyer ",
    "inhibition": "correlation ",
}


def _by_size(o: Outcome, test: str) -> list[str]:
    sentences = []
    for verdict, sizes in o.sizes_by(test, lambda size: of_claim(o.rows(test, [size]))).items():
        parts = pd.DataFrame([o.deciding_part(test, [size]) for size in sizes])
        effect = value(parts.iloc[0]) if len(sizes) == 1 else span(parts)
        if verdict == DEPENDS:
            effect = span(parts, OVER_READINGS)
        sentences.append(
            f"{at_sizes(sizes)}: {WORDS[verdict]} ({_MEASURES.get(test, '')}{effect})."
        )
    return sentences


def _once(o: Outcome, test: str, name: str) -> list[str]:
    # The first part of `duplicates` is the rule's own count, which stands beside the plain RBM's.
    part = o.rows(test).iloc[0] if test == "duplicates" else o.deciding_part(test)
    verdict = of_claim(o.rows(test))
    measure = _MEASURES.get(test, "") if part["unit"] != "%" else ""
    effect = span(pd.DataFrame([part]), OVER_READINGS) if verdict == DEPENDS else value(part)
    text = f"{WORDS[verdict]} ({measure}{effect})." if verdict != UNTESTED else "untested."
    note = part["note"] if test == "duplicates" or verdict == UNTESTED else ""
    return [f"{name}: {text}" if name else text, note]


def _cell(o: Outcome, tests: dict[str, str]) -> str:
    sentences = []
    for test, name in tests.items():
        is_by_size = o.rows(test)["hidden_units"].notna().all()
        sentences += _by_size(o, test) if is_by_size else _once(o, test, name)
    return " ".join(text[0].upper() + text[1:] for text in sentences if text)


def rows(outcomes: list[Outcome], is_mnist: bool) -> list[dict[str, str]]:
    """The effect shown is that of the part which decides the verdict."""
    reworded = {} if is_mnist else _WITHOUT_FIGURES
    return [
        {"claim": claim, "the_paper_says": reworded.get(claim, said)}
        | {o.name: _cell(o, tests) for o in outcomes}
        for claim, (said, tests) in _CLAIMS.items()
        if all(o.has(test) for o in outcomes for test in tests)
    ]
