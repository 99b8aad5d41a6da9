"""`csrbm recall`: store a folder of pictures, and restore damaged ones."""

import sys
from pathlib import Path

from csrbm.data import pictures
from csrbm.estimators.memory import memorise


def _destinations(
    inputs: list[Path], stored: list[Path], output: Path, overwrite: bool
) -> list[Path]:
    targets = [output / f"{path.stem}.png" for path in inputs]
    originals = {path.resolve() for path in (*inputs, *stored)}
    for place, target in enumerate(targets):
        if target in targets[:place]:
            raise ValueError(f"Two damaged pictures would both become {target}: rename one")
        if target.resolve() in originals:
            raise ValueError(f"{target} is one of the inputs: choose another --output")
        if target.exists() and not overwrite:
            raise ValueError(f"{target} exists: choose another --output, or pass --overwrite")
    return targets


def restore_pictures(
    stored: Path,
    damaged: list[Path],
    output: Path,
    overwrite: bool,
    hidden_units: int,
    epochs: int,
    max_steps: int,
    seed: int,
) -> None:
    if min(hidden_units, epochs, max_steps) < 1:
        raise ValueError("--hidden-units, --epochs and --max-steps must be at least 1")
    names = pictures.find(stored)
    inputs = [file for path in damaged for file in pictures.find(path)]
    images = pictures.read_all([*names, *inputs])
    targets = _destinations(inputs, names, output, overwrite)
    output.mkdir(parents=True, exist_ok=True)

    rows = images.reshape(len(images), -1)
    memories, cues = rows[: len(names)], rows[len(names) :]
    rbm = memorise(memories, hidden_units, epochs, seed=seed)
    for name, is_lost in zip(names, (rbm.recall(memories) != memories).any(axis=1), strict=True):
        if is_lost:
            print(f"{name} was not stored exactly: try more --epochs", file=sys.stderr)
    restored, settled = rbm.recall(cues, max_steps=max_steps, return_settled=True)
    for source, target, row, is_settled in zip(inputs, targets, restored, settled, strict=True):
        pictures.write(target, row.reshape(images.shape[1:]))
        errors = (row != memories).sum(axis=1)
        nearest = names[errors.argmin()].name
        match = f"{errors.min()} pixels from {nearest}" if errors.min() else f"equals {nearest}"
        print(f"{source} -> {target}: {match}{'' if is_settled else ' (did not settle)'}")
