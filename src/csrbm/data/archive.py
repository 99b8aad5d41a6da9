"""An .npz with the arrays X and y."""

import math
import zipfile
import zlib
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from csrbm.core.arrays import Array
from csrbm.data.raw import DataError, RawData, check_size


def _read_member(archive: zipfile.ZipFile, name: str, path: Path) -> Array:
    if f"{name}.npy" not in archive.namelist():
        found = [Path(member).stem for member in archive.namelist()]
        raise DataError(f"{path} needs the array {name}, and has {found}")
    with archive.open(f"{name}.npy") as file:
        is_old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(file)
        if dtype.hasobject:
            raise DataError(f"{path}: {name} holds pickled objects. Save {name}.astype(str).")
        if dtype.itemsize > 8:  # a long text label counts as several values
            check_size((*shape, dtype.itemsize // 8), f"{path}: {name}")
        check_size(shape, f"{path}: {name}")
        if math.prod(shape) * dtype.itemsize > archive.getinfo(file.name).file_size:
            raise EOFError(f"{name} is too short for the shape {shape}")
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)


def _read(path: Path, name: str) -> Array:
    try:
        with zipfile.ZipFile(path) as archive:
            return _read_member(archive, name, path)
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError) as error:
        raise DataError(f"{path} is not a whole .npz file ({error})") from None


def read_values(path: Path) -> Array:
    values = _read(path, "X")
    if values.dtype.kind not in "biuf" or values.ndim < 2:
        raise DataError(f"{path}: X must be rows of numbers, not {values.dtype} {values.shape}")
    return values


def read(path: Path) -> RawData:
    values, labels = read_values(path), _read(path, "y")
    if labels.shape not in ((len(values),), (len(values), 1)):
        raise DataError(f"{path}: y has shape {labels.shape}, and X has {len(values)} rows")
    if labels.dtype.kind == "f" and np.isnan(labels).any():
        raise DataError(f"{path}: y[{np.flatnonzero(np.isnan(labels))[0]}] is NaN")
    return RawData(values, labels.ravel())
