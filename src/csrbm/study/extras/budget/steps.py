"""Step: find how long the paper's plain RBM was trained, from the symptom that it describes."""

from pathlib import Path
from statistics import fmean

from csrbm.core import measures
from csrbm.study.shared import methods, records
from csrbm.study.shared.records import Spec
from csrbm.study.shared.split import load_split


def nearest_budget(counts: dict[int, list[int]], goal: int) -> int:
    """Return the one whose mean count is nearest the goal. A tie goes to the longer training."""
    distances = {k: abs(fmean(found) - goal) for k, found in counts.items()}
    return min(sorted(distances, reverse=True), key=lambda updates: round(distances[updates], 9))


def count_duplicates(
    data: Path, scores: Path, hidden_units: int, method: Spec, training: Spec, search: Spec
) -> None:
    """It sees no label and no penalty, and scores no row."""
    X = load_split(data, seed=0).X
    counts: dict[int, list[int]] = {updates: [] for updates in search["updates"]}
    for seed in search["seeds"]:
        rbm = methods.feature_learner(method, training, None, hidden_units, seed)
        for updates in methods.pauses(rbm, X, search["updates"]):
            counts[updates].append(measures.count_near_duplicates(rbm.components_))
    best = nearest_budget(counts, search["goal"])
    rows = [
        {"seed": seed, "updates": updates, "near_duplicates": count, "chosen": updates == best}
        for updates, found in counts.items()
        for seed, count in zip(search["seeds"], found, strict=True)
    ]
    records.write(scores, rows)
