"""A folder of pictures, with a subfolder for each class."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from csrbm.data import pictures
from csrbm.data.raw import DataError, RawData

_HELD_OUT = {"test", "testing", "val", "validation"}
_SPLITS = {*_HELD_OUT, "train", "training", "valid", "dev"}


class Survey(NamedTuple):
    classes: dict[Path, str]  # of each picture. Those under test/ come last
    n_test: int
    left_out: dict[str, list[str]]


def survey(folder: Path) -> Survey:
    """A picture's class is the first folder on its path that is not train/, test/ or the like."""
    found, others = pictures.walk(folder)
    paths = {file: file.relative_to(folder).parts for file in found}
    # A folder of pictures of trains is a class. Only one with subfolders is a part of a split.
    splits = {top for top, *rest in paths.values() if top.lower() in _SPLITS and len(rest) > 1}
    training: dict[Path, str] = {}
    test: dict[Path, str] = {}
    classless = []
    for file, (top, *rest) in paths.items():
        is_split = top in splits or (bool(splits) and top.lower() in _SPLITS)
        folders = rest[:-1] if is_split else [top, *rest][:-1]  # from the class's down
        if not folders:
            classless.append(str(file.relative_to(folder)))
        elif top.lower() in _HELD_OUT and not is_split:
            raise DataError(
                f"{folder / top} is ambiguous: it could be a class, or pictures that were held "
                "out. If it is a class, rename it. If not, move it elsewhere, or sort it by class."
            )
        else:
            is_test = is_split and top.lower().startswith("test")
            (test if is_test else training)[file] = folders[0]
    if not (training or test):
        unread = f" {others[0].name} is in no format that can be read." if others else ""
        raise DataError(
            f"{folder} holds neither IDX files nor a subfolder of pictures for each class.{unread}"
        )
    left_out = {
        "Pictures in no class's folder": classless,
        pictures.UNREADABLE: [str(file.relative_to(folder)) for file in others],
    }
    left_out = {reason: files for reason, files in left_out.items() if files}
    return Survey(training | test, len(test), left_out)


def read(folder: Path) -> RawData:
    classes, n_test, left_out = survey(folder)
    values, is_colour = pictures.read_pixels(list(classes))
    labels = np.array(list(classes.values()), object)
    return RawData(values, labels, n_test, left_out=left_out, recipe={"is_colour": is_colour})
