"""Picture files as `csrbm recall` reads them."""

import io
import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import ExifTags, Image
from sklearn.datasets import load_sample_image

from csrbm import cli
from csrbm.data import pictures
from csrbm.data.raw import DataError

# Not square, and with no symmetry.
LIGHT = np.random.default_rng(0).random((16, 24)) < 0.5
GREY = Image.fromarray(np.uint8(255 * LIGHT))


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "picture").write_bytes(content)
        return pictures.read(tmp_path / "picture")

    return read


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(samples, depth, before=b"", after=b""):
    """From (height, width, channels), by the specification: Pillow cannot write most depths."""
    height, width, channels = samples.shape
    bits = (samples[..., None] >> np.arange(depth)[::-1]) & 1
    lines = np.packbits(bits.reshape(height, -1), axis=1)
    colour_type = {1: 0, 2: 4, 3: 2, 4: 6}[channels]
    header = chunk(b"IHDR", struct.pack(">IIBB3x", width, height, depth, colour_type))
    data = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + line.tobytes() for line in lines), 0))
    return b"\x89PNG\r\n\x1a\n" + header + before + data + after + chunk(b"IEND", b"")


def transparent(*colour):
    return chunk(b"tRNS", struct.pack(f">{len(colour)}H", *colour))


SAMPLES = 255 * LIGHT[..., None]
WHOLE = png(SAMPLES, 8)
DATA_START = WHOLE.index(b"IDAT") + 4
BROKEN_PNGS = {
    "empty": b"",
    "cut in the header": WHOLE[:20],
    "cut in the data": WHOLE[:200],
    "short header": WHOLE[:8] + chunk(b"IHDR", b"\0" * 5) + WHOLE[33:],
    "no data": WHOLE[:33] + chunk(b"IEND", b""),
    "wrong data length": WHOLE[: DATA_START - 8] + struct.pack(">I", 50) + WHOLE[DATA_START - 4 :],
    "wrong checksum": WHOLE[:-13] + bytes([WHOLE[-13] ^ 1]) + WHOLE[-12:],
    "short chunk after the data": png(SAMPLES, 8, after=chunk(b"gAMA", b"\0")),
    "bad text after the data": png(SAMPLES, 8, after=chunk(b"zTXt", b"key\0\7text")),
    "bad EXIF": png(SAMPLES, 8, before=chunk(b"eXIf", b"not a TIFF header")),
}


@pytest.mark.parametrize("damage", BROKEN_PNGS)
def test_recall_names_a_broken_png(tmp_path, damage):
    good, bad, output = (tmp_path / name for name in ("good.png", "bad.png", "out"))
    good.write_bytes(WHOLE)
    bad.write_bytes(BROKEN_PNGS[damage])
    with pytest.raises(SystemExit, match=r"Cannot read .*bad\.png as a picture: \w"):
        cli.main(["recall", str(good), str(bad), "--output", str(output), "--epochs", "1"])
    assert not output.exists()


@pytest.mark.filterwarnings("ignore")  # Pillow's, on damage that it can read past
@pytest.mark.parametrize(
    "kind", ["PNG", "TIFF", "GIF", "BMP", "JPEG", "WEBP", "PPM", "TGA", "PCX", "ICO", "SGI", "IM"]
)
def test_a_damaged_file_is_read_or_refused_by_name(read, rng, kind):
    whole, n_refused = encoded(GREY, kind), 0
    for _ in range(100):
        place, noise = rng.integers(min(len(whole), 200)), rng.bytes(rng.integers(1, 4))
        for rest in (b"", noise + whole[place + len(noise) :], noise + whole[place:]):
            try:
                result = read(whole[:place] + rest)
            except DataError as error:
                assert "/picture" in str(error)
                n_refused += 1
            else:
                if kind == "PNG":  # it has checksums
                    assert_array_equal(result, LIGHT)
    assert n_refused > 50


def test_two_pixels_do_not_move_the_cut(read):
    photograph = load_sample_image("flower.jpg")[150:278:4, 250:378:4, 1] // 3 + 20
    specked = photograph.copy()
    specked[0, :2] = 0, 255
    before, after = (read(encoded(Image.fromarray(p), "PNG")) for p in (photograph, specked))
    assert 0.2 < before.mean() < 0.8 and (before != after).sum() <= 4


@pytest.mark.parametrize(("n_inked", "grain"), [(1, 1), (12, 12)])
def test_a_few_strokes_on_paper_are_no_specks(read, rng, n_inked, grain):
    is_paper = np.arange(1024).reshape(32, 32) >= n_inked
    scan = np.uint8(np.where(is_paper, 250, 30) - rng.integers(grain, size=(32, 32)))
    assert_array_equal(read(encoded(Image.fromarray(scan), "PNG")), is_paper)


def test_pixels_that_are_not_numbers_are_refused(read):
    with pytest.raises(DataError, match="NaN"):
        read(encoded(Image.fromarray(np.float32(np.where(LIGHT, 1, np.nan))), "TIFF"))


def tiff(samples, bits=None, white_is_zero=False):
    """By the specification: Pillow cannot write most kinds of sample."""
    tags = {
        256: samples.shape[1],
        257: samples.shape[0],
        258: bits or 8 * samples.itemsize,
        262: 0 if white_is_zero else 1,
        273: 8,
        279: samples.nbytes,
        339: 1 + "uif".index(samples.dtype.kind),
    }
    entries = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    start = b"II*\0" + struct.pack("<I", 8 + samples.nbytes) + samples.tobytes()
    return start + struct.pack("<H", len(tags)) + entries + bytes(4)


@pytest.mark.parametrize(
    "content",
    [
        tiff(np.uint8(255 * LIGHT)),
        tiff(np.uint8(255 * ~LIGHT), white_is_zero=True),
        tiff(np.uint16(65_535 * LIGHT)),
    ],
    ids=["8 bits", "8 bits, WhiteIsZero", "16 bits"],
)
def test_an_unsigned_tiff_has_the_scale_of_other_pictures(tmp_path, content):
    (tmp_path / "a.tif").write_bytes(content)
    assert_array_equal(pictures.read_pixels([tmp_path / "a.tif"])[0][0], 255 * LIGHT)


MISREAD_TIFFS = {
    "16 bits, WhiteIsZero": tiff(np.uint16(65_535 * ~LIGHT), white_is_zero=True),
    "float, WhiteIsZero": tiff(np.float32(~LIGHT), white_is_zero=True),
    "8 bits, signed": tiff(np.int8(np.where(LIGHT, 100, -100))),
    "32 bits, unsigned": tiff(np.uint32(np.where(LIGHT, 2**32 - 1, 0))),
}
UNSCALED_TIFFS = {
    "float": tiff(np.float32(LIGHT)),
    "32 bits, signed": tiff(np.int32(np.where(LIGHT, 2**31 - 1, 0))),
    "16 bits, signed": tiff(np.int16(np.where(LIGHT, 2**15 - 1, -(2**15)))),
    "12 bits": tiff(np.zeros((4, 4), np.uint16), bits=12),
}


@pytest.mark.parametrize("kind", MISREAD_TIFFS)
def test_a_tiff_that_pillow_misreads_is_refused_by_name(read, kind):
    with pytest.raises(DataError, match=r"/picture .*8 or 16 bits"):
        read(MISREAD_TIFFS[kind])


@pytest.mark.parametrize("kind", UNSCALED_TIFFS)
def test_a_tiff_with_no_level_for_white_can_only_be_cut_to_black_and_white(read, tmp_path, kind):
    assert_array_equal(read(UNSCALED_TIFFS[kind]), False if kind == "12 bits" else LIGHT)
    with pytest.raises(DataError, match=r"/picture .*8 or 16 bits"):
        pictures.read_pixels([tmp_path / "picture"])


@pytest.mark.parametrize("kind", ["WEBP", "JPEG"])
def test_lossy_compression_does_not_turn_grey_into_colour(tmp_path, kind):
    photograph = Image.fromarray(load_sample_image("flower.jpg")[150:214, 250:314])
    for mode in ("L", "RGB"):
        photograph.convert(mode).save(tmp_path / "picture", kind)
        assert pictures.read_pixels([tmp_path / "picture"])[1] == (mode == "RGB")


# What a file of each orientation stores, by the sides on which EXIF puts its first row and column.
STORED = {
    1: LIGHT,  # top, left
    2: LIGHT[:, ::-1],  # top, right
    3: LIGHT[::-1, ::-1],  # bottom, right
    4: LIGHT[::-1],  # bottom, left
    5: LIGHT.T,  # left, top
    6: LIGHT[:, ::-1].T,  # right, top
    7: LIGHT[::-1, ::-1].T,  # right, bottom
    8: LIGHT[::-1].T,  # left, bottom
}


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize(
    ("kind", "modes", "options"),
    [
        ("TIFF", ["1", "L", "P", "I;16", "F", "RGB", "RGBA", "CMYK"], {}),
        ("TIFF", ["1", "L", "I;16", "RGB"], {"compression": "tiff_lzw"}),
        ("PNG", ["L", "I;16", "RGB"], {}),
        ("JPEG", ["L", "RGB"], {"quality": 95}),
        ("WEBP", ["RGB"], {"lossless": True}),
    ],
)
def test_a_turned_picture_is_read_upright(read, orientation, kind, modes, options):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    for mode in modes:
        image = Image.fromarray(np.uint8(255 * STORED[orientation])).convert(mode)
        assert_array_equal(read(encoded(image, kind, exif=exif, **options)), LIGHT, err_msg=mode)


@pytest.mark.parametrize(
    ("depth", "ink", "background"),
    [
        (1, [1], [0]),
        (2, [2], [0]),
        (4, [6], [0]),
        (8, [9], [5]),
        (16, [900], [0]),
        (16, [901], [900]),
        (8, [9, 9, 9], [9, 9, 5]),
        (16, [9000, 9000, 9000], [0, 0, 0]),
    ],
)
def test_a_pngs_transparent_colour_counts_as_white(read, depth, ink, background):
    samples = np.where(LIGHT[..., None], background, ink)
    expected = LIGHT | (depth == 1)  # the only other grey of one bit is white
    assert_array_equal(read(png(samples, depth, transparent(*background))), expected)


@pytest.mark.parametrize("channels", [2, 4])
def test_a_sixteen_bit_alpha_channel_is_honoured(read, channels):
    samples = np.zeros((*LIGHT.shape, channels), int)
    samples[~LIGHT, -1] = 65_535
    assert_array_equal(read(png(samples, 16)), LIGHT)


def test_a_turned_png_keeps_its_transparency(read):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    chunks = transparent(0) + chunk(b"eXIf", exif.tobytes().removeprefix(b"Exif\0\0"))
    assert_array_equal(read(png(np.where(STORED[6][..., None], 0, 900), 16, chunks)), LIGHT)


@pytest.mark.parametrize(("level", "is_light"), [(900, False), (60_000, True)])
def test_a_blank_sixteen_bit_picture_is_judged_on_its_own_scale(read, level, is_light):
    assert (read(png(np.full((4, 4, 1), level), 16)) == is_light).all()
