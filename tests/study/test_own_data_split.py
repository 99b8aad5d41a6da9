"""The study's split of a user's table keeps each subject's rows together."""

import numpy as np
import pandas as pd
import pytest
from projects import config

from csrbm.data.dataset import Dataset
from csrbm.study.shared import prepare


@pytest.mark.parametrize(
    ("name", "keys", "is_grouped"),
    [
        ("patient_id", "", True),
        ("cage", "groups: cage, encode: true, evaluate_on: validation", True),
        ("patient_id", "groups: 'false'", False),
    ],
)
def test_no_subject_is_on_two_sides(tmp_path, rng, name, keys, is_grouped):
    subject = rng.integers(40, size=300)
    columns = {name: subject, "n": range(300), "x": subject / 40, "z": rng.random(300)}
    pd.DataFrame(columns).assign(ill=subject % 2).to_csv(path := tmp_path / "t.csv", index=False)
    sizes = "test_size: 0.2, validation_size: 0.2"
    data = config(f"data: {{path: '{path}', label_column: ill, scale: none, {sizes}, {keys}}}").data
    prepare.prepare(tmp_path / "d.npz", tmp_path / "d.json", data.model_dump(), {})
    found = Dataset.load(tmp_path / "d.npz")
    parts = [set(part) for part in np.split(found.X[:, 0], found.borders)]
    assert (sum(map(len, parts)) == len(set(found.X[:, 0]))) == is_grouped
    assert found.X.shape[1] == 2 and 0.17 < 1 - found.borders[1] / len(found.X) < 0.23


def test_the_study_asks_about_a_code_for_missing_values_and_takes_its_answer(tmp_path, rng):
    x = np.where(np.arange(100) % 10, rng.normal(10, 1, 100), -999)
    pd.DataFrame({"x": x, "y": np.arange(100) % 2}).to_csv(path := tmp_path / "t.csv", index=False)

    def scaled_median(missing):
        keys = f"path: '{path}', label_column: y, scale: columns, encode: true, missing: {missing}"
        data = config(f"data: {{{keys}}}").data.model_dump()
        prepare.prepare(tmp_path / "d.npz", tmp_path / "d.json", data, {})
        return np.median(Dataset.load(tmp_path / "d.npz").X[:, 0])

    with pytest.raises(ValueError, match=r"data\.missing: false"):
        scaled_median("null")
    assert scaled_median("false") > 0.99 and 0.8 > scaled_median("-999") == scaled_median("[-999]")
