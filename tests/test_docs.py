import re
from pathlib import Path

import yaml
from test_config import config

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_library_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples, names = blocks("docs/library.md", "python"), {"__name__": __name__}
    assert len(examples) > 5
    for example in examples:
        exec(example, names)


def test_the_own_data_example_is_a_valid_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = blocks("docs/own-data.md", "yaml")
    Path(yaml.safe_load(example)["data"]["path"]).touch()
    assert config(example).run == "trees"
