"""The config as it was typed. Snakemake's reader keeps only what YAML makes of it.

This imports no numerical library, so that the command line can check files before Snakemake starts.
"""

from pathlib import Path
from typing import Any

import yaml

FILE_FLAGS = ("--configfile", "--configfiles")
ENTRY_FLAGS = ("--config", "-C")
# Keys whose values are names, even where they look like numbers or dates.
_TEXT_KEYS = {"run", "reuse", "path", "dir", "label_column", "label"}


class ConfigError(ValueError):
    """The message names each bad key."""


def take(words: list[str], flags: tuple[str, ...]) -> list[str]:
    """Remove these flags and their values from a command line, and return the values."""
    values, kept, is_taking = [], [], False
    for word in words:
        if word.startswith("-"):
            flag, _, joined_value = word.partition("=")
            is_taking = flag in flags
            if is_taking and joined_value:
                values.append(joined_value)
                is_taking = False
            elif not is_taking:
                kept.append(word)
        else:
            (values if is_taking else kept).append(word)
    words[:] = kept
    return values


def _compose(text: str, source: object) -> yaml.Node | None:
    try:
        node = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise ConfigError(f"{source} is not valid YAML: {error}") from None
    _refuse_repeated_keys(node, source)
    return node


def _refuse_repeated_keys(node: yaml.Node | None, source: object) -> None:
    """YAML would keep the last, and drop the others in silence."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _refuse_repeated_keys(item, source)
    if isinstance(node, yaml.MappingNode):
        lines: dict[str, int] = {}
        for key, value in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise ConfigError(
                    f"{source}, line {line}: the key {name!r} is repeated from line {lines[name]}. "
                    "Merge the two."
                )
            lines[name] = line
            _refuse_repeated_keys(value, source)


def read_file(path: str | Path) -> yaml.MappingNode:
    try:
        text = Path(path).read_text("utf-8")
    except OSError as error:
        raise ConfigError(f"Cannot read the config file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    # JSON may be indented with tabs, which YAML forbids.
    node = _compose(text.expandtabs(1) if text.lstrip().startswith("{") else text, path)
    if not isinstance(node, yaml.MappingNode):
        raise ConfigError(f"{path} holds no config: it needs lines of `key: value`")
    return node


def read_entry(entry: str) -> yaml.MappingNode:
    """Read one word after `--config`."""
    key, equals, value = entry.partition("=")
    if not equals:
        raise ConfigError(f"--config takes KEY=VALUE, not {entry!r}. Put targets before it.")
    if "." in key:
        first, *inner = key.split(".")
        nested = "".join(f"{{{name}: " for name in inner) + value + "}" * len(inner)
        raise ConfigError(f"--config takes no dotted keys. Write: --config '{first}={nested}'")
    node = _compose(value, f"--config {key}")
    return yaml.MappingNode("", [(yaml.ScalarNode("", key), node)])


def _typed_names(node: yaml.Node, place: tuple[str, ...] = ()) -> dict[tuple[str, ...], str]:
    names: dict[tuple[str, ...], str] = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else []:
        here = (*place, str(key.value))
        if here[-1] in _TEXT_KEYS and isinstance(value, yaml.ScalarNode) and "options" not in place:
            names[here] = value.value
        names |= _typed_names(value, here)
    return names


def _keys_under(node: yaml.MappingNode, section: str) -> set[str]:
    inner = [value for key, value in node.value if key.value == section]
    if inner and isinstance(inner[0], yaml.MappingNode):
        return {key.value for key, _ in inner[0].value}
    return set()


def keep_latest_length(config: dict[str, Any], sources: list[yaml.MappingNode]) -> None:
    """`epochs` replaces `updates`, unless a later source has asked for `updates` again."""
    lengths = [_keys_under(node, "training") & {"updates", "epochs"} for node in sources]
    if [named for named in lengths if named][-1:] == [{"updates"}]:
        training = config["training"]
        if training["updates"] not in (None, "null", "None"):
            training["epochs"] = None


def restore_names(config: dict[str, Any], sources: list[yaml.MappingNode]) -> None:
    """Undo YAML's reading of `run: 010` as 8. Later sources override earlier ones."""
    names = {place: text for node in sources for place, text in _typed_names(node).items()}
    for (*sections, key), text in names.items():
        holder: Any = config
        for section in sections:
            holder = holder.get(section) if isinstance(holder, dict) else None
        if isinstance(holder, dict) and not isinstance(holder.get(key), str | dict | list | None):
            holder[key] = text
