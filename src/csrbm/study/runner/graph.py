"""The job that makes each file, and its key, as the rules describe them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from csrbm.study.runner.keys import Results
from csrbm.study.shared import records
from csrbm.study.shared.source_code import reachable

_WILDCARD = re.compile(r"\\\{(\w+)\\\}")
_PUBLISHED = "tables/", "figures/", "timings/", "provenance/"


class _Wildcards(dict[str, str]):
    __getattr__ = dict.__getitem__


@dataclass(frozen=True, eq=False)
class Node:
    """One job."""

    rule: str
    log: str
    inputs: list[str]
    results: Results


def _files(item: Any, wildcards: _Wildcards) -> list[str]:
    """Expand an item of a rule's input or output: a pattern, a function or a list of either."""
    if isinstance(item, str | Path):
        return [str(item).format(**wildcards)]
    if callable(item):
        return _files(item(wildcards), wildcards)
    return [file for inner in item for file in _files(inner, wildcards)]


class Graph:
    """It knows the rules that call `key`, whose inputs and params must all have names."""

    def __init__(self, rules: Any) -> None:
        self._rules = rules
        self._names: list[str] = []
        self._nodes: dict[str, Node] = {}  # by their first output

    def key(self, rule: str) -> Callable[[Any], str]:
        """Return the input `key` for the rule of this name."""
        self._names.append(rule)
        return lambda wildcards: self._node(rule, _Wildcards(wildcards.items())).results.trigger()

    @cached_property
    def root(self) -> Path:
        """The rules' paths begin here. It is the working folder, unless a module has a prefix."""
        return Path(self._rules.prepare_data.output.data).parent

    def _from_root(self, file: str) -> str:
        return file.removeprefix(f"{self.root}/")

    @cached_property
    def _outputs(self) -> list[tuple[re.Pattern[str], str]]:
        return [
            (re.compile(_WILDCARD.sub(r"(?P<\1>[^/]+)", re.escape(self._from_root(output)))), name)
            for name in self._names
            for output in getattr(self._rules, name).output
        ]

    def maker_of(self, file: str) -> Node | None:
        for pattern, rule in self._outputs:
            if match := pattern.fullmatch(self._from_root(file)):
                return self._node(rule, _Wildcards(match.groupdict()))
        return None

    def _key_of(self, file: str) -> str:
        """A file that no rule makes, such as the reference's, counts by its content."""
        node = self.maker_of(file)
        return node.results.key if node else records.fingerprint(Path(file))

    def _node(self, name: str, wildcards: _Wildcards) -> Node:
        rule = getattr(self._rules, name)
        outputs = tuple(map(self._from_root, _files(rule.output, wildcards)))
        if outputs[0] not in self._nodes:
            inputs = {n: _files(item, wildcards) for n, item in rule.input.items() if n != "key"}
            params = {n: p(wildcards) if callable(p) else p for n, p in rule.params.items()}
            input_keys = {n: list(map(self._key_of, files)) for n, files in inputs.items()}
            self._nodes[outputs[0]] = Node(
                rule=name,
                log=self._from_root(_files(rule.log, wildcards)[0]),
                inputs=[file for files in inputs.values() for file in files],
                results=Results(self.root, outputs, records.digest([outputs, params, input_keys])),
            )
        return self._nodes[outputs[0]]

    def costly_logs(self, files: list[str]) -> dict[str, str]:
        """Give the rule of each costly job that these files depend on, by the job's log."""

        def makers(files: list[str]) -> set[Node]:
            return {node for node in map(self.maker_of, files) if node}

        nodes = reachable(makers(files), lambda node: makers(node.inputs))
        # A costly rule logs to a folder of its own.
        return dict(sorted((node.log, node.rule) for node in nodes if node.log.count("/") > 1))

    def published(self) -> Iterator[Results]:
        """Yield those tables, figures and reports of ours that the folder holds."""
        for name in self._names:
            outputs = [self._from_root(file) for file in getattr(self._rules, name).output]
            is_published = outputs[-1].startswith(_PUBLISHED)
            if is_published and any((self.root / file).exists() for file in outputs):
                yield self._node(name, _Wildcards()).results
