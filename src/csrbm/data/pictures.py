"""Picture files as arrays: black and white, or grey and sorted into classes."""

from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from csrbm.atomic import atomic_write
from csrbm.core.arrays import Array
from csrbm.data.raw import DataError, RawData, check_size

MAX_PIXELS = 256 * 256


def find(path: Path) -> list[Path]:
    """The file itself, or a folder's files with an ending that Pillow knows."""
    if not path.is_dir():
        return [path]
    endings = {end for end, kind in Image.registered_extensions().items() if kind in Image.OPEN}
    files = [file for file in sorted(path.iterdir()) if not file.name.startswith(".")]
    if found := [file for file in files if file.suffix.lower() in endings and file.is_file()]:
        return found
    raise DataError(f"{path} holds no pictures")


def _decode(file: BinaryIO, path: Path) -> Image.Image:
    """The picture, upright."""
    with Image.open(file) as image:
        if image.width * image.height > MAX_PIXELS:
            raise DataError(f"{path} has over {MAX_PIXELS:,} pixels: scale it down")
        image.verify()  # decoding alone skips a PNG's checksums
    return ImageOps.exif_transpose(Image.open(file))


def _brightness(image: Image.Image) -> Array:
    if image.mode.startswith(("I", "F")):  # converting those would clip them to 8 bits
        levels = np.asarray(image, np.float64)
        return np.where(levels == image.info.get("transparency"), 65_535, levels)
    white = Image.new("RGBA", image.size, "white")
    return np.asarray(Image.alpha_composite(white, image.convert("RGBA")).convert("L"), np.float64)


def _grey(path: Path) -> tuple[Array, int]:
    """The brightness of each pixel, and that of white. Transparent parts count as white."""
    try:
        # Given a path, Pillow maps a plain TIFF into memory, and scrambles one that is turned.
        image = _decode(BytesIO(path.read_bytes()), path)
        brightness = _brightness(image)
    except DataError:
        raise
    except UnidentifiedImageError:
        raise DataError(
            f"Cannot read {path} as a picture: it is damaged, or in an unknown format"
        ) from None
    except Exception as error:  # Pillow's decoders raise errors of many kinds on damaged files
        raise DataError(f"Cannot read {path} as a picture: {error}") from None
    if not np.isfinite(brightness).all():
        raise DataError(f"{path} has pixels that are NaN or infinite")
    return brightness, 65_535 if image.mode.startswith("I;16") else 255


def read(path: Path) -> Array:
    """True where it is nearer its lightest than its darkest."""
    brightness, white = _grey(path)
    darkest, lightest = brightness.min(), brightness.max()
    return brightness > ((darkest + lightest) / 2 if lightest > darkest else white // 2)


def _check_same_size(path: Path, picture: Array, first_path: Path, first: Array) -> None:
    if picture.shape != first.shape:
        size, expected = (f"{p.shape[1]} by {p.shape[0]}" for p in (picture, first))
        raise DataError(f"{path} is {size} pixels, and {first_path} is {expected}")


def read_all(paths: list[Path]) -> Array:
    pictures = [read(path) for path in paths]
    for path, picture in zip(paths, pictures, strict=True):
        _check_same_size(path, picture, paths[0], pictures[0])
    return np.array(pictures)


def find_by_class(folder: Path) -> list[Path]:
    """The pictures in its subfolders. Hidden ones, and those that macOS adds to a zip, are none."""
    entries = [
        path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "__MACOSX"))
    ]
    if not (classes := list(filter(Path.is_dir, entries))):
        raise DataError(
            f"{folder} holds neither IDX files nor a subfolder of pictures for each class"
        )
    return [file for subfolder in classes for file in find(subfolder)]


def read_by_class(folder: Path) -> RawData:
    """Grey, from 0 to 255, with each subfolder's name as its pictures' label."""
    paths = find_by_class(folder)
    first, _ = _grey(paths[0])
    check_size((len(paths), *first.shape), folder)
    values = np.empty((len(paths), *first.shape), np.float32)
    for i, path in enumerate(paths):
        brightness, white = _grey(path)
        _check_same_size(path, brightness, paths[0], first)
        values[i] = brightness * 255 / white
    return RawData(values, np.array([path.parent.name for path in paths], object))


def write(path: Path, picture: Array) -> None:
    with atomic_write(path) as file:
        Image.fromarray(np.uint8(255) * picture.astype(np.uint8)).save(file, "PNG")
