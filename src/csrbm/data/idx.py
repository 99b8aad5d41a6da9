"""The IDX format of MNIST, plain or gzipped."""

import gzip
import math
import struct
import zlib
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from csrbm.core.arrays import Array
from csrbm.data.raw import DataError, RawData, check_size

FILE_NAMES = (
    "train-images-idx3-ubyte",
    "train-labels-idx1-ubyte",
    "t10k-images-idx3-ubyte",
    "t10k-labels-idx1-ubyte",
)
_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_CHUNK_BYTES = 2**22


def encode(array: Array) -> bytes:
    """An array of bytes as an IDX file's content."""
    return struct.pack(f">2xBB{array.ndim}I", 0x08, array.ndim, *array.shape) + array.tobytes()


def _read_exactly(file: BufferedIOBase, size: int, path: Path) -> bytearray:
    """Memory grows with what arrives, not with what the header promises."""
    content = bytearray()
    while len(content) < size:
        chunk = file.read(min(_CHUNK_BYTES, size - len(content)))
        if not chunk:
            raise DataError(f"{path} is truncated: {size - len(content):,} bytes are missing")
        content += chunk
    return content


def read(path: Path, n_earlier_rows: int = 0) -> Array:
    """`n_earlier_rows` of the same shape count toward the size limit."""
    with path.open("rb") as start:  # the name cannot tell: a download may have unpacked a .gz
        is_gzipped = start.read(2) == b"\x1f\x8b"
    try:
        with gzip.open(path) if is_gzipped else path.open("rb") as file:
            zeros, code, rank = struct.unpack(">HBB", _read_exactly(file, 4, path))
            if zeros or code not in _TYPES or not 1 <= rank <= 4:
                raise DataError(f"{path} is not an IDX file")
            shape = struct.unpack(f">{rank}I", _read_exactly(file, 4 * rank, path))
            check_size((n_earlier_rows + shape[0], *shape[1:]), path)
            if 0 in shape:
                raise DataError(f"{path} holds no values")
            dtype = np.dtype(_TYPES[code])
            content = _read_exactly(file, math.prod(shape) * dtype.itemsize, path)
            if file.read(1):
                raise DataError(f"{path} holds more than the {shape} values that its header states")
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise DataError(f"{path} is not a whole gzip file ({error})") from None
    return np.frombuffer(content, dtype).reshape(shape)


def _find(folder: Path, name: str) -> Path:
    spellings = [name, name.replace("-idx", ".idx")]
    files = [spelling + ending for spelling in spellings for ending in ("", ".gz")]
    # Some unzipping programs put each file in a folder of its own name.
    for place in (folder, *(folder / spelling for spelling in spellings)):
        for file in files:
            if (place / file).is_file():
                return place / file
    raise DataError(f"{folder} has no file {' or '.join(spellings)}, plain or .gz")


def locate(folder: Path) -> list[Path]:
    """The four files, in the order of FILE_NAMES."""
    return [_find(folder, name) for name in FILE_NAMES]


def read_folder(folder: Path) -> RawData:
    paths = locate(folder)
    train, train_labels = map(read, paths[:2])
    test, test_labels = (read(path, len(train)) for path in paths[2:])
    for images, labels, path in ((train, train_labels, paths[1]), (test, test_labels, paths[3])):
        if labels.shape != images.shape[:1]:
            raise DataError(f"{path} has labels of shape {labels.shape} for {len(images)} images")
    if train.shape[1:] != test.shape[1:]:
        raise DataError(f"{folder} mixes images of shapes {train.shape[1:]} and {test.shape[1:]}")
    labels = np.concatenate([train_labels, test_labels])
    return RawData(np.concatenate([train, test]), labels, len(test))
