"""A tree of JSON's types and arrays, kept as an .npz with a JSON header."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from csrbm.atomic import atomic_write
from csrbm.core.arrays import Array

# To change the layout, raise this number and migrate the older tree, as `format1` does.
FORMAT_VERSION = 2
_HEADER = "csrbm"
DAMAGED = "it is truncated, damaged or not a csrbm model"


class ModelFileError(ValueError):
    """A file that this version cannot open as a model."""


def without_arrays(tree: Any, arrays: dict[str, Array], path: tuple[str, ...] = ()) -> Any:
    """Move the tree's arrays into `arrays`, each under the name of its place in the tree."""
    if isinstance(tree, np.ndarray):
        name = "/".join(part for part in path if not part.startswith("$"))
        arrays[name] = tree
        return {"$array": name}
    if isinstance(tree, dict):
        return {key: without_arrays(item, arrays, (*path, key)) for key, item in tree.items()}
    if isinstance(tree, list):
        return [without_arrays(item, arrays, (*path, str(i))) for i, item in enumerate(tree)]
    return tree


def _with_arrays(node: Any, arrays: dict[str, Array]) -> Any:
    match node:
        case {"$array": name}:
            return arrays[name]
        case dict():
            return {key: _with_arrays(item, arrays) for key, item in node.items()}
        case list():
            return [_with_arrays(item, arrays) for item in node]
    return node


def digest(header: Any, arrays: dict[str, Array]) -> str:
    total = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name in sorted(arrays):
        array = arrays[name]
        total.update(json.dumps([name, array.dtype.str, array.shape]).encode())
        total.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return total.hexdigest()


def write(tree: dict[str, Any], path: str | os.PathLike[str]) -> None:
    arrays: dict[str, Any] = {}
    header = {"format_version": FORMAT_VERSION, **without_arrays(tree, arrays)}
    header["sha256"] = digest(header, arrays)
    arrays[_HEADER] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with atomic_write(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def read(path: str | os.PathLike[str]) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header and the arrays, of any format up to the present one."""
    with Path(path).open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                arrays = dict(archive)
        except Exception as error:  # bad bytes make zipfile and NumPy raise errors of every kind
            raise ModelFileError(f"{DAMAGED} ({error})") from error
    if _HEADER not in arrays:
        raise ModelFileError("it is an archive, but not a csrbm model")
    header = json.loads(arrays.pop(_HEADER).tobytes())
    if header["format_version"] > FORMAT_VERSION:
        raise ModelFileError(
            f"it has format version {header['format_version']}, and this csrbm reads "
            f"up to {FORMAT_VERSION}; upgrade csrbm to a newer release"
        )
    if header["format_version"] < 1:
        raise ModelFileError(f"there is no format version {header['format_version']}")
    return header, arrays


def tree_of(header: dict[str, Any], arrays: dict[str, Array]) -> dict[str, Any]:
    """What `write` was given."""
    content = {key: item for key, item in header.items() if key != "sha256"}
    if header["sha256"] != digest(content, arrays):
        raise ModelFileError("it is damaged or was edited: its checksum does not match")
    return _with_arrays(content, arrays)
