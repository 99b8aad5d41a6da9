"""Picture files as black-and-white arrays."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from csrbm.atomic import atomic_write
from csrbm.core.arrays import Array
from csrbm.data.raw import DataError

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


def read(path: Path) -> Array:
    """True where it is nearer its lightest than its darkest. Transparent parts count as white."""
    try:
        with Image.open(path) as file:
            if file.width * file.height > MAX_PIXELS:
                raise DataError(f"{path} has over {MAX_PIXELS:,} pixels: scale it down")
            image = ImageOps.exif_transpose(file)
    except (OSError, Image.DecompressionBombError) as error:
        raise DataError(f"Cannot read {path} as a picture: {error}") from None
    if not image.mode.startswith(("I", "F")):  # converting those would clip them to 8 bits
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA")).convert("L")
    brightness = np.asarray(image, np.float64)
    darkest, lightest = brightness.min(), brightness.max()
    return brightness > ((darkest + lightest) / 2 if lightest > darkest else 127)


def read_all(paths: list[Path]) -> Array:
    pictures = [read(path) for path in paths]
    for path, picture in zip(paths, pictures, strict=True):
        if picture.shape != pictures[0].shape:
            size, first = (f"{p.shape[1]} by {p.shape[0]}" for p in (picture, pictures[0]))
            raise DataError(f"{path} is {size} pixels, and {paths[0]} is {first}")
    return np.array(pictures)


def write(path: Path, picture: Array) -> None:
    with atomic_write(path) as file:
        Image.fromarray(np.uint8(255) * picture.astype(np.uint8)).save(file, "PNG")
