import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from snakemake.cli import parse_args

from csrbm import cli
from csrbm.cli.reproduce import snakemake_arguments
from csrbm.data import pictures
from csrbm.study.extras.memory.steps import damage, letters


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "csrbm", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "reproduce" in result.stdout and "numpy" not in result.stderr


@pytest.mark.parametrize(
    ("words", "files"),
    [
        (["fig2"], []),
        (["fig2", "--configfile", "a", "b"], ["a", "b"]),
        (["fig2", "--configfile=a"], ["a"]),
        (["fig2", "--configfile", "a", "-n", "--configfile", "b"], ["a", "b"]),
    ],
)
def test_a_preset_goes_under_the_users_config_files(tmp_path, monkeypatch, words, files):
    monkeypatch.chdir(tmp_path)
    for name in files:
        (tmp_path / name).write_text("run: x")
    _, parsed = parse_args(snakemake_arguments("quick", words))
    assert [path.stem for path in parsed.configfile] == ["quick", *files]
    assert parsed.targets == ["fig2"]


def test_the_users_cores_and_profile_stand():
    assert parse_args(snakemake_arguments(None, ["-c1"]))[1].cores == 1
    _, parsed = parse_args(snakemake_arguments(None, ["--profile", "slurm"]))
    assert (parsed.executor, parsed.cores) == ("slurm", 1)  # the profile's, for each submission


def test_a_users_own_profile_called_slurm_is_not_overridden(tmp_path):
    (tmp_path / "snakemake/slurm").mkdir(parents=True)
    (tmp_path / "snakemake/slurm/config.yaml").write_text("jobs: 7")
    code = "from csrbm.cli.reproduce import snakemake_arguments as given\n"
    code += "print(given(None, ['--profile', 'slurm'])[-1])"
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"slurm\n"


@pytest.fixture
def folders(tmp_path, rng):
    stored, damaged = tmp_path / "my letters", tmp_path / "damaged"
    rows = letters()[:3]
    for folder, content in ((stored, rows), (damaged, damage(rows, 0.15, rng))):
        folder.mkdir()
        for name, row in zip(("a.png", "b.bmp", "c.gif"), content, strict=True):
            Image.fromarray(np.uint8(255 * row).reshape(20, 20)).save(folder / name)
    (stored / "notes.txt").write_text("no picture")
    return stored, damaged


def recall(*words):
    cli.main(["recall", *map(str, words), "--epochs", "20"])


def test_recall_restores_pictures(folders, tmp_path, capsys):
    recall(*folders, "-o", tmp_path / "out")
    restored = pictures.read_all(pictures.find(tmp_path / "out"))
    assert (restored.reshape(3, -1) == letters()[:3]).all()
    assert "equals b.bmp" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="--overwrite"):
        recall(*folders, "-o", tmp_path / "out")


def test_recall_gives_the_distance_and_knows_a_stranger(folders, tmp_path, capsys, rng):
    stored, damaged = folders
    Image.fromarray(rng.random((20, 20)) < 0.3).save(damaged / "stranger.png")
    recall(stored, damaged, "-o", tmp_path / "out")
    printed = capsys.readouterr()
    first, *_, last = printed.out.splitlines()
    n_flipped = (pictures.read(damaged / "a.png") != pictures.read(stored / "a.png")).sum()
    assert first.endswith(f"equals a.png; {n_flipped} of 400 pixels differ from the input")
    assert "than chance" in last and "equals" not in last and printed.out.count("chance") == 1
    assert "notes.txt" in printed.err


def test_recall_fills_in_only_the_part_that_is_marked_lost(folders, tmp_path):
    first, second = letters()[:2].reshape(2, 20, 20) > 0
    is_lost = np.broadcast_to(np.arange(20)[:, None] < 13, (20, 20))
    expected = first.copy()
    expected[-1, -1] ^= True  # known, so it stays
    Image.fromarray(np.where(is_lost, second, expected)).save(tmp_path / "covered.png")
    Image.fromarray(is_lost.copy()).save(tmp_path / "mask.png")
    words = folders[0], tmp_path / "covered.png", "-o", tmp_path / "out", "--lost"
    with pytest.raises(SystemExit, match="white where pixels are lost"):
        Image.new("1", (20, 20)).save(tmp_path / "black.png")
        recall(*words, tmp_path / "black.png")
    recall(*words, tmp_path / "mask.png")
    assert (pictures.read(tmp_path / "out/covered.png") == expected).all()


def test_recall_refuses_bad_input_and_spares_originals(folders, tmp_path):
    stored, damaged = folders
    with pytest.raises(SystemExit, match="one of the inputs"):
        recall(stored, damaged, "-o", stored, "--overwrite")
    with pytest.raises(SystemExit, match=r"notes\.txt as a picture"):
        recall(stored, stored / "notes.txt", "-o", tmp_path)
    Image.new("L", (30, 20)).save(damaged / "wide.png")
    with pytest.raises(SystemExit, match=r"wide\.png is 30 by 20 pixels.*20 by 20"):
        recall(stored, damaged, "-o", tmp_path)


@pytest.mark.parametrize("flags", [[], ["--overwrite"]])
def test_recall_loses_no_file_by_way_of_a_new_folder(folders, tmp_path, flags):
    stored, damaged = folders
    (tmp_path / "a.png").write_bytes(b"not an input")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.png")}
    for folder in (stored, damaged):
        with pytest.raises(SystemExit, match="one of the inputs"):
            recall(stored, damaged, "-o", folder / "new" / "..", *flags)
    with pytest.raises(SystemExit, match="--overwrite"):
        recall(stored, damaged, "-o", tmp_path / "new" / "..")
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.png")} == before


def test_recall_refuses_two_pictures_whose_results_would_share_a_name(folders, tmp_path):
    stored, damaged = folders
    (damaged / "b.bmp").rename(damaged / "a.bmp")
    with pytest.raises(SystemExit, match=r"a\.png would be written twice"):
        recall(stored, damaged, "-o", tmp_path / "out")


def test_recall_names_pictures_that_it_could_not_store(folders, tmp_path, capsys):
    recall(*folders, "-o", tmp_path / "out", "--hidden-units", "1")
    assert "was not stored exactly" in capsys.readouterr().err


def test_transparent_dim_and_sixteen_bit_pictures(tmp_path):
    ink = letters()[0].reshape(20, 20) > 0
    Image.fromarray(np.uint8(np.dstack([0 * ink] * 3 + [255 * ink]))).save(tmp_path / "alpha.png")
    Image.fromarray(np.where(ink, 900, 60_000).astype(np.uint16)).save(tmp_path / "deep.png")
    Image.fromarray(np.uint8(np.dstack([255 * ~ink, 0 * ink, 0 * ink]))).save(tmp_path / "red.png")
    assert (pictures.read_all(pictures.find(tmp_path)) == ~ink).all()
