"""How an experiment's `present.py` declares its tables and figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from os.path import normpath
from typing import Any, Self

from pandas import DataFrame

from csrbm.reporting.typeset import Column, cells
from csrbm.study.shared.trials import MATCHED

DATA_LABELS = {"mnist": "MNIST", "fashion-mnist": "Fashion-MNIST"}


@dataclass
class Context:
    """What a table or a figure may know beside its sources."""

    data: dict[str, Any]  # as provenance/data.json
    labels: dict[str, str] = field(default_factory=dict)  # of the methods
    config: dict[str, Any] = field(default_factory=dict)  # the sections that it asked for
    trial: str = "tuned"  # of an artefact that each trial has

    @property
    def data_label(self) -> str:
        return DATA_LABELS.get(self.data["name"], self.data["name"])

    @property
    def accuracy_label(self) -> str:
        return f"{self.data['evaluate_on'].capitalize()} accuracy (%)"


@dataclass(frozen=True)
class Artefact:
    """`make(context, **sources)` returns the data frame or the Figure."""

    name: str
    make: Callable[..., Any]
    sources: dict[str, str]  # a file under tables/ for each of make's further arguments
    sections: Sequence[str] = ()  # of the config

    def for_matched_trial(self, shared: Sequence[str] = ()) -> Self:
        """The same, from that trial's files. Those in `shared` serve both trials."""
        sources = {
            k: file if file in shared else MATCHED + file for k, file in self.sources.items()
        }
        return replace(self, name=MATCHED + self.name, sources=sources)

    @property
    def module(self) -> str:
        """The `present.py` that defines `make`, named from csrbm.study."""
        return self.make.__module__.removeprefix("csrbm.study.")

    def source_files(self, root: str) -> list[str]:
        return [normpath(f"{root}/tables/{name}") for name in self.sources.values()]


@dataclass(frozen=True)
class Table(Artefact):
    columns: dict[str, Column] = field(default_factory=dict)  # how to print its own columns
    for_readers: Callable[[DataFrame], DataFrame] = DataFrame.copy  # the CSV is left as it is
    headline: Callable[[DataFrame], str] | None = None  # the line on which a run ends

    def cells(self, frame: DataFrame, labels: dict[str, str]) -> list[list[str]]:
        return cells(self.for_readers(frame), labels, self.columns)


@dataclass(frozen=True)
class Target:
    """What `snakemake <name>` builds, and the report's section shows."""

    name: str
    title: str
    tables: Sequence[Table] = ()
    figures: Sequence[Artefact] = ()
    # Further variables for the section's template, from the context and all the report's tables.
    variables: Callable[[Context, dict[str, DataFrame]], dict[str, Any]] | None = None

    def files(self, root: str) -> list[str]:
        return [
            *(f"{root}/figures/{f.name}.{end}" for f in self.figures for end in ("png", "pdf")),
            *(f"{root}/tables/{t.name}.{end}" for t in self.tables for end in ("csv", "md", "tex")),
        ]

    def in_both_trials(self, shared: Sequence[str] = ()) -> list["Target"]:
        """`matched_<name>`, and this target for the tuned trial."""
        tables = [table.for_matched_trial(shared) for table in self.tables]
        figures = [figure.for_matched_trial(shared) for figure in self.figures]
        matched = Target(MATCHED + self.name, f"{self.title}, matched trial", tables, figures)
        return [matched, replace(self, title=f"{self.title}, tuned trial")]
