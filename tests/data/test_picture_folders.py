"""Folders of pictures, as people lay them out."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from csrbm.data import own
from csrbm.data.raw import DataError, Options


def test_a_folder_of_pictures(tmp_path, rng):
    images = rng.integers(256, size=(4, 3, 5), dtype=np.uint8)
    kinds = images[0], images[1].astype(np.uint16) * 257, np.dstack([images[2]] * 3), images[3]
    for name, image in zip(("a/1.png", "a/2.png", "b c/1.bmp", "b c/2.tif"), kinds, strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(image).save(tmp_path / name)
    (tmp_path / ".ipynb_checkpoints").mkdir()
    (tmp_path / "a/Thumbs.db").touch()
    data = own.read(tmp_path, Options(None))
    assert_array_equal(data.values, images)
    assert data.labels.tolist() == ["a", "a", "b c", "b c"]
    Image.new("L", (2, 2)).save(tmp_path / "a/3.png")
    with pytest.raises(DataError, match=r"3\.png is 2 by 2 pixels"):
        own.read(tmp_path, Options(None))


def read(folder, *names, colour=(9, 9, 9)):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (2, 1), colour).save(folder / name, "PNG")
    return own.read(folder, Options())


def test_one_picture_in_colour_keeps_the_colours_of_all(tmp_path):
    read(tmp_path, "a/1.png")
    found = read(tmp_path, "b/1.png", colour=(1, 2, 3)).values
    assert found.tolist() == [[[9] * 6], [[1, 1, 2, 2, 3, 3]]]


def test_nested_pictures_are_read_and_other_files_are_named(tmp_path):
    data = read(tmp_path, "cat/1.png", "cat/may/2.png", "train/1.png", "cat/3.heic", "cover.png")
    assert data.labels.tolist() == ["cat", "cat", "train"]
    assert list(data.left_out.values()) == [["cover.png"], ["cat/3.heic"]]


def test_the_parts_of_a_split_are_no_classes(tmp_path):
    data = read(tmp_path, "test/b/1.png", "Train/a/1.png", "Train/b/2.png", "val/7.png")
    assert (data.labels.tolist(), data.n_official_test) == (["a", "b", "b"], 1)
    assert list(data.left_out.values()) == [["val/7.png"]]


def test_a_test_folder_beside_the_classes_is_asked_about(tmp_path):
    with pytest.raises(DataError, match="test is ambiguous"):
        read(tmp_path, "cat/1.png", "dog/1.png", "test/1.png")


def test_a_sixteen_bit_pgm_has_the_scale_of_other_pictures(tmp_path):
    read(tmp_path, "a/1.png")
    (tmp_path / "a/2.pgm").write_bytes(b"P5 2 1 65535 \x09\x09\xff\xff")
    assert read(tmp_path).values.tolist() == [[[9, 9]], [[9, 255]]]
