"""No command writes over an input, or over another file unasked, however the path is spelt."""

import os
import shutil
from pathlib import Path

import pytest

from csrbm import cli
from csrbm.cli.shared import check_outputs

STORED = Path(__file__).parents[1] / "tables/comparison/stored-0.3.0"
COMMANDS = [["impute"], ["sample", "--rows", "3"], ["outliers"], ["predict", "model.npz"]]
# Other names for the working folder. `new` does not exist, and `link` leads to `deep/er`.
DETOURS = ["new/..", "new/newer/../..", "link/../..", "new/../link/../..", "here", "here/new/.."]


@pytest.fixture(autouse=True)
def nothing_is_lost(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(STORED / "new_rows.csv", "ranking.csv")
    shutil.copy(STORED / "model.npz", "model.npz")
    Path("kept.csv").write_text("mine")
    Path("deep/er").mkdir(parents=True)
    Path("link").symlink_to("deep/er")
    Path("here").symlink_to(".")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    yield
    assert {path: path.read_bytes() for path in before} == before and not Path("new").exists()


@pytest.mark.parametrize("detour", DETOURS)
@pytest.mark.parametrize("command", COMMANDS, ids=lambda words: words[0])
def test_a_file_is_known_by_any_path(command, detour):
    with pytest.raises(SystemExit, match="one of the inputs"):
        cli.main([*command, "ranking.csv", "-o", f"{detour}/ranking.csv", "--overwrite"])
    with pytest.raises(SystemExit, match="pass --overwrite"):
        cli.main([*command, "ranking.csv", "-o", f"{detour}/kept.csv"])


@pytest.mark.parametrize("detour", DETOURS)
def test_compare_spares_its_data_and_predict_its_model(detour):
    with pytest.raises(SystemExit, match="one of the inputs"):
        cli.main(["compare", "ranking.csv", "--label", "town", "-o", detour, "--overwrite"])
    with pytest.raises(SystemExit, match="one of the inputs"):
        cli.main(["predict", ".", "ranking.csv", "-o", f"{detour}/model.npz", "--overwrite"])


def test_an_input_that_is_given_through_a_link_is_spared():
    Path("soft.csv").symlink_to("ranking.csv")
    for data, output in (("soft.csv", "ranking.csv"), ("ranking.csv", "new/../soft.csv")):
        with pytest.raises(SystemExit, match="one of the inputs"):
            cli.main(["impute", data, "-o", output, "--overwrite"])


@pytest.mark.parametrize("name", ["out.csv", "kept.csv"])
def test_two_outputs_cannot_be_one_file(name):
    with pytest.raises(ValueError, match="written twice"):
        check_outputs([Path(name), Path("here/new/..") / name], [], overwrite=True)


def test_only_an_ordinary_file_is_replaced():
    os.mkfifo("pipe")
    for name in ("pipe", "new/../deep"):
        with pytest.raises(ValueError, match="a folder or a device"):
            check_outputs([Path(name)], [], overwrite=True)
