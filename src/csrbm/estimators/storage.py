"""Saving and opening model files and checkpoints."""

import os
from collections.abc import Collection
from typing import Any

from csrbm.core.arrays import Array
from csrbm.estimators.files import archive
from csrbm.estimators.files.archive import ModelFileError
from csrbm.estimators.files.classes import Classes
from csrbm.estimators.files.format1 import Migration, warn_of_mismatch
from csrbm.estimators.files.node import Node
from csrbm.estimators.files.values import Reader, Writer

# What Python raises for a header of another form.
_SIGNS_OF_DAMAGE = (AttributeError, LookupError, OverflowError, RuntimeError, TypeError, ValueError)


def encode(value: Any, arrays: dict[str, Array]) -> Any:
    """Turn a value into JSON's types, and move its arrays into `arrays`."""
    return archive.without_arrays(Writer(marks_foreign_objects=True).value(value), arrays)


def digest(value: Any) -> str:
    """The same for two values only if a file would hold the same for both."""
    arrays: dict[str, Array] = {}
    return archive.digest(encode(value, arrays), arrays)


def write(model: Any, path: str | os.PathLike[str]) -> None:
    writer = Writer()
    tree = writer.model(model)
    try:
        Reader(Classes(writer.classes)).model(Node(tree))
    except (TypeError, ValueError) as error:
        raise ValueError(f"Not saving {path}, since it would not open again: {error}") from error
    archive.write(tree, path)


def write_checkpoint(state: dict[str, Any], path: str | os.PathLike[str]) -> None:
    """`state` has the keys `model`, `stamp` and `observations`, and `load` gives it back."""
    writer = Writer(marks_foreign_objects=True)  # one that cannot resume must not stop training
    checkpoint = writer.value({key: state[key] for key in ("stamp", "observations")})
    archive.write({**writer.model(state["model"]), "checkpoint": checkpoint}, path)


def load(path: str | os.PathLike[str], *, classes: Collection[type] = ()) -> Any:
    """Open a model that `save` wrote. Nothing in the file is executed or imported.

    A penalty or an estimator of your own must be defined already. List it in `classes` if it has
    moved to another module, or shares its name with another class.
    """
    try:
        header, arrays = archive.read(path)
        if header["format_version"] == 1:
            migration = Migration(arrays, Classes(classes))
            tree, classes = migration.tree(header["content"]), migration.found
        else:
            tree = archive.tree_of(header, arrays)
        node, reader = Node(tree), Reader(Classes(classes))
        node["fitted"].require(not node["fitted"].is_null, "hold a trained model")
        model = reader.model(node)
        if header["format_version"] == 1:
            warn_of_mismatch(model, path)
        if "checkpoint" in tree:
            return {"model": model, **reader.value(node["checkpoint"])}
        return model
    except ModelFileError as error:
        raise ModelFileError(f"Cannot open {path}: {error}") from None
    except _SIGNS_OF_DAMAGE as error:
        raise ModelFileError(f"Cannot open {path}: {archive.DAMAGED} ({error})") from error
