"""Data sets with labels, in [0, 1], for scoring features."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import rdata
from harness import N_TRAIN, mnist
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler

from csrbm.core.arrays import Array
from csrbm.data import idx

_MAX_TEST_ROWS = 5000


@dataclass
class Split:
    X: Array
    X_test: Array
    y: Array
    y_test: Array


@dataclass
class LabelledSet:
    name: str
    values: Array
    labels: Array
    n_train: int | None = None  # None is 70% of the rows
    is_scaled: bool = False

    @property
    def n_rows(self) -> int:
        return self.n_train or round(0.7 * len(self.labels))

    def split(self, seed: int) -> Split:
        X, X_test, y, y_test = train_test_split(
            self.values.astype(np.float32, copy=False),
            self.labels,
            train_size=self.n_rows,
            test_size=min(len(self.labels) - self.n_rows, _MAX_TEST_ROWS),
            stratify=self.labels,
            random_state=seed,
        )
        if not self.is_scaled:
            scaler = MinMaxScaler(clip=True).fit(X)
            X, X_test = scaler.transform(X), scaler.transform(X_test)
        return Split(X, X_test, y, y_test)


def _from_mlbench(folder: Path, name: str, file: str, label: str) -> LabelledSet:
    """A category of two values becomes one column, and any other a column for each value."""
    table = rdata.read_rda(folder / f"{file}.rda", default_encoding="utf-8")[file]
    labels = table.pop(label).cat.codes.to_numpy()
    pairs = [column for column in table.select_dtypes("category") if table[column].nunique() == 2]
    table = pd.get_dummies(pd.get_dummies(table, columns=pairs, drop_first=True))
    return LabelledSet(name, table.to_numpy(float), labels)


def _fashion(folder: Path) -> tuple[Array, Array]:
    raw = idx.read_folder(folder)
    return raw.values[:N_TRAIN].reshape(N_TRAIN, -1) / np.float32(255), raw.labels[:N_TRAIN]


def _words() -> LabelledSet:
    """Made-up texts of 40 words, of which half are common and half belong to one of 10 topics."""
    rng = np.random.default_rng(0)
    common = 1 / np.arange(10, 2010)
    topics = rng.dirichlet(np.full(2000, 0.2), 10)
    frequencies = (common / common.sum() + topics) / 2
    labels = rng.integers(10, size=3000)
    return LabelledSet("Words (generated)", rng.multinomial(40, frequencies[labels]) > 0, labels)


def choosing(folder: Path, fashion_folder: Path) -> list[LabelledSet]:
    """The sets on which the defaults were chosen."""
    digits, digit_labels = load_digits(return_X_y=True)
    return [
        LabelledSet("Wine", *load_wine(return_X_y=True)),
        _from_mlbench(folder, "Sonar", "Sonar", "Class"),
        _from_mlbench(folder, "House votes", "HouseVotes84", "Class"),
        LabelledSet("Breast cancer", *load_breast_cancer(return_X_y=True)),
        _from_mlbench(folder, "Vehicle", "Vehicle", "Class"),
        LabelledSet("Digits", digits / 16, digit_labels, is_scaled=True),
        _words(),
        _from_mlbench(folder, "DNA", "DNA", "Class"),
        _from_mlbench(folder, "Letters", "LetterRecognition", "lettr"),
        LabelledSet("MNIST", *mnist(), n_train=1000, is_scaled=True),
        LabelledSet("MNIST", *mnist(), n_train=20_000, is_scaled=True),
        LabelledSet("Fashion-MNIST", *_fashion(fashion_folder), n_train=20_000, is_scaled=True),
    ]


def confirming(folder: Path) -> list[LabelledSet]:
    """These were named before the search, and first run after it. Choose nothing on them."""
    return [
        _from_mlbench(folder, "Ionosphere", "Ionosphere", "Class"),
        _from_mlbench(folder, "Soybean", "Soybean", "Class"),
        _from_mlbench(folder, "Vowel", "Vowel", "Class"),
        _from_mlbench(folder, "Satellite", "Satellite", "classes"),
    ]
