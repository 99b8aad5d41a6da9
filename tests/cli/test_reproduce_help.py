import re
import shlex

import pytest
import yaml
from projects import ROOT, config
from snakemake.cli import parse_args

from csrbm import cli
from csrbm.cli.reproduce import snakemake_arguments


def test_the_help_explains_every_preset_and_target_and_its_example_is_valid(capsys):
    with pytest.raises(SystemExit) as stop:
        cli.main(["reproduce", "--help"])
    text = capsys.readouterr().out
    explained = set(re.findall(r"^  (\w+) +\w", text, re.MULTILINE))
    presets = {path.stem for path in ROOT.glob("workflow/presets/*")}
    assert not stop.value.code and {*presets, *config("{}").targets, "verify"} <= explained

    (example,) = re.findall(r"csrbm reproduce (\w+) --preset (\w+) (--config .*)", text)
    target, preset, rest = example
    _, parsed = parse_args(snakemake_arguments(preset, [target, *shlex.split(rest)]))
    overlay = {key: yaml.safe_load(value) for key, value in (e.split("=") for e in parsed.config)}
    assert parsed.targets == [target] and config(yaml.safe_dump(overlay)).run == "mine"
