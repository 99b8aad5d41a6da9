"""Picture files as arrays: in colour, in grey, or in black and white."""

import os
import warnings
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION, SAMPLEFORMAT

from csrbm.atomic import atomic_write
from csrbm.core.arrays import Array
from csrbm.data.raw import DataError, check_size, refuse_workbook

MAX_PIXELS = 256 * 256
UNREADABLE = "Files in no picture format that can be read"
_DEEP_WHITE = 65_535
_LUMA = np.array([0.299, 0.587, 0.114])
_CLUTTER = (".", "__macosx", "thumbs.db", "desktop.ini")  # what systems and zip programs add


def _is_picture(file: Path) -> bool:
    return Image.registered_extensions().get(file.suffix.lower()) in Image.OPEN


def walk(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files at any depth that have an ending that Pillow knows, and the others."""

    def refuse(error: OSError) -> None:
        raise error

    files, seen = [], set()
    for place, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        seen.add(Path(place).resolve())
        folders[:] = [
            name
            for name in folders
            if not name.lower().startswith(_CLUTTER) and Path(place, name).resolve() not in seen
        ]
        files += [Path(place, name) for name in names if not name.lower().startswith(_CLUTTER)]
    files.sort()
    return list(filter(_is_picture, files)), [file for file in files if not _is_picture(file)]


def find(path: Path) -> list[Path]:
    """The file itself, or a folder's pictures. A warning names its other files."""
    if not path.is_dir():
        return [path]
    found, others = walk(path)
    if not found:
        raise DataError(f"{path} holds no pictures in a format that can be read")
    if others:
        names = ", ".join(str(file.relative_to(path)) for file in others)
        warnings.warn(f"{UNREADABLE}, left out of {path}: {names}", stacklevel=2)
    return found


def _check_samples(image: Image.Image, path: Path, needs_scale: bool) -> None:
    """Refuse what Pillow misreads and, with `needs_scale`, what has no known level for white."""
    tags = getattr(image, "tag_v2", {})  # a TIFF's
    bits, is_signed = tags.get(BITSPERSAMPLE, [0])[0], tags.get(SAMPLEFORMAT, [1])[0] == 2
    is_wide_integer = image.mode == "I" and image.format != "PPM"  # a PGM has at most 16 bits
    if bits > 8 and tags.get(PHOTOMETRIC_INTERPRETATION) == 0:
        fault = f"is a {bits}-bit WhiteIsZero TIFF, which would be read inverted"
    elif (bits == 8 and is_signed) or (bits == 32 and is_wide_integer and not is_signed):
        fault = f"has {bits}-bit samples whose sign would be misread"
    elif needs_scale and (image.mode == "F" or is_wide_integer or bits == 12):
        fault = "has float, signed, 12-bit or 32-bit samples, so its level of white is unknown"
    else:
        return
    raise DataError(f"{path} {fault}. Save it as a PNG of 8 or 16 bits.")


def _decode(path: Path, needs_scale: bool) -> Image.Image:
    """The picture, upright."""
    # Given a path, Pillow maps a plain TIFF into memory, and scrambles one that is turned.
    file = BytesIO(path.read_bytes())
    with Image.open(file) as image:
        if image.width * image.height > MAX_PIXELS:
            raise DataError(f"{path} has over {MAX_PIXELS:,} pixels: scale it down")
        _check_samples(image, path, needs_scale)
        image.verify()  # decoding alone skips a PNG's checksums
    return ImageOps.exif_transpose(Image.open(file))


def _levels(image: Image.Image) -> Array:
    if not image.mode.startswith(("I", "F")):
        white = Image.new("RGBA", image.size, "white")
        return np.asarray(Image.alpha_composite(white, image.convert("RGBA")), np.float64)[..., :3]
    levels = np.asarray(image, np.float64)  # converting would clip them to 8 bits
    levels = np.where(levels == image.info.get("transparency"), _DEEP_WHITE, levels)
    # Pillow opens a 16-bit PGM in the mode for 32 bits.
    return np.dstack([levels * 255 / _DEEP_WHITE if image.mode.startswith("I") else levels] * 3)


def _colours(path: Path, needs_scale: bool = True) -> Array:
    """(height, width, 3), from 0 to 255. Transparent parts count as white."""
    try:
        colours = _levels(_decode(path, needs_scale))
    except DataError:
        raise
    except UnidentifiedImageError:
        refuse_workbook(path)
        raise DataError(
            f"Cannot read {path} as a picture: it is damaged, or in an unknown format"
        ) from None
    except Exception as error:  # Pillow's decoders raise errors of many kinds on damaged files
        raise DataError(f"Cannot read {path} as a picture: {error}") from None
    if not np.isfinite(colours).all():
        raise DataError(f"{path} has pixels that are NaN or infinite")
    return colours


def _threshold(brightness: Array) -> float:
    """Half-way between the means of the darkest and the lightest twentieth, without specks."""
    ordered = np.sort(brightness)
    n_specks = min(2 + len(ordered) // 500, len(ordered) // 2)
    n_extreme = len(ordered) // 20 + 1
    if ordered[n_specks] < ordered[-n_specks - 1]:  # or else the specks are all there is
        ordered = ordered.clip(ordered[n_specks], ordered[-n_specks - 1])
    dark, light = ordered[:n_extreme].mean(), ordered[-n_extreme:].mean()
    return (dark + light) / 2 if ordered[0] < ordered[-1] else 255 / 2


def read(path: Path, known: Array | None = None) -> Array:
    """True where it is light. Only the `known` pixels decide what counts as light."""
    brightness = _colours(path, needs_scale=False) @ _LUMA
    return brightness > _threshold(brightness.ravel() if known is None else brightness[known])


def _check_same_size(path: Path, picture: Array, first_path: Path, first: Array) -> None:
    if picture.shape != first.shape:
        size, expected = (f"{p.shape[1]} by {p.shape[0]}" for p in (picture, first))
        raise DataError(f"{path} is {size} pixels, and {first_path} is {expected}")


def read_all(paths: list[Path]) -> Array:
    pictures = [read(path) for path in paths]
    for path, picture in zip(paths, pictures, strict=True):
        _check_same_size(path, picture, paths[0], pictures[0])
    return np.array(pictures)


def side_by_side(values: Array) -> Array:
    """(pictures, height, width, planes) as grey pictures that show one plane after another."""
    if values.ndim != 4:
        return values
    return values.swapaxes(2, 3).reshape(*values.shape[:2], -1)


def read_pixels(paths: list[Path], is_colour: bool | None = None) -> tuple[Array, bool]:
    """Pixels from 0 to 255, and `is_colour`. By default that is true if any picture has colour."""
    first = _colours(paths[0])
    shape = (len(paths), *first.shape) if is_colour else (len(paths), *first.shape[:2])
    check_size(shape, paths[0].parent.parent)
    values = np.empty(shape, np.float32)
    for i, path in enumerate(paths):
        colours = _colours(path)
        _check_same_size(path, colours, paths[0], first)
        # A lossy WebP stores grey as colour, and rounding leaves the planes a level apart.
        if is_colour is None and np.ptp(colours, axis=2).max() > 1:
            del values
            return read_pixels(paths, True)
        values[i] = colours if is_colour else colours @ _LUMA
    return side_by_side(values), bool(is_colour)


def write(path: Path, picture: Array) -> None:
    with atomic_write(path) as file:
        Image.fromarray(np.uint8(255) * picture.astype(np.uint8)).save(file, "PNG")
