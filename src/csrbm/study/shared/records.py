"""The small JSON files in which jobs hand over their results."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from csrbm.atomic import write_text

# The RBF SVM's accuracy under gamma="scale", which does not depend on the features' scale.
GAMMA_SCALE = "accuracy_gamma_scale"
TIMING = ".time.json"  # the suffix of the record beside a job's log
_FEW_FILES = 4
_INDEX_BYTES = 2**20

Row = dict[str, Any]
# Some of the config, as a step receives it.
Spec = dict[str, Any]


def write(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=1) + "\n")


def read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def read_if_whole(path: Path) -> Any:
    """Return None for a missing or damaged file, such as one that a crash left empty."""
    try:
        return read(path)
    except (FileNotFoundError, ValueError):
        return None


def read_rows(paths: Iterable[Path]) -> list[Row]:
    return [row for path in paths for row in read(path)]


def write_pictures(
    path: Path, groups: dict[str, Any], image_shape: Iterable[int], **further: Any
) -> None:
    """Write named arrays of flattened pictures, short enough to commit beside the tables."""
    content = {
        "image_shape": [int(side) for side in image_shape],
        "groups": {name: rows.astype(float).round(3).tolist() for name, rows in groups.items()},
        **further,
    }
    write_text(path, json.dumps(content, separators=(",", ":")) + "\n")


def digest(value: object) -> str:
    """Hash anything that JSON can hold, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(path: Path) -> str:
    """Hash a file's content. An .npz ends with a checksum of each array, so its end is enough."""
    with path.open("rb") as file:
        if path.suffix == ".npz":
            file.seek(max(0, path.stat().st_size - _INDEX_BYTES))
        return hashlib.file_digest(file, "sha256").hexdigest()


def sha256_by_name(files: list[Path]) -> dict[str, str]:
    """A folder's many pictures get one sum, which also covers the class of each."""
    if len(files) <= _FEW_FILES and len({file.name for file in files}) == len(files):
        return {file.name: sha256(file) for file in files}
    sums = [(file.parent.name, file.name, sha256(file)) for file in files]
    return {f"{len(files)} pictures": hashlib.sha256(repr(sums).encode()).hexdigest()}
