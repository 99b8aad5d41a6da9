"""`csrbm recall`: store a folder of pictures, and restore damaged ones."""

import sys
from itertools import compress
from pathlib import Path

import numpy as np

from csrbm.cli.shared import check_outputs, plain_warnings
from csrbm.core.arrays import Array
from csrbm.data import pictures
from csrbm.estimators.memory import is_nearer_than_chance, memorise


def _verdict(result: Array, cue: Array, known: Array, memories: Array, names: list[Path]) -> str:
    errors = (result != memories).sum(axis=(1, 2))
    nearest, name = memories[errors.argmin()], names[errors.argmin()].name
    match = f"{errors.min():,} pixels from {name}" if errors.min() else f"equals {name}"
    distance = f"{(result != cue).sum():,} of {cue.size:,} pixels differ from the input"
    if is_nearer_than_chance(cue, nearest, known, len(memories)):
        return f"{match}; {distance}"
    return f"no match, as the closest, {name}, is no nearer to the input than chance; {distance}"


@plain_warnings()
def run(
    stored: Path,
    damaged: list[Path],
    lost: Path | None,
    output: Path,
    overwrite: bool,
    hidden_units: int,
    epochs: int,
    max_steps: int,
    seed: int,
) -> None:
    names = pictures.find(stored)
    inputs = [file for path in damaged for file in pictures.find(path)]
    files = [*names, *inputs, lost] if lost else [*names, *inputs]
    memories, cues, mask = np.split(pictures.read_all(files), [len(names), len(names + inputs)])
    known = ~mask[0] if lost else np.ones_like(memories[0])
    if lost:
        if known.all() or not known.any():
            raise ValueError(f"{lost} must be white where pixels are lost, and black elsewhere")
        cues = np.array([pictures.read(path, known) for path in inputs])
    targets = [output / f"{path.stem}.png" for path in inputs]
    check_outputs(targets, files, overwrite)

    rows = memories.reshape(len(names), -1)
    rbm = memorise(rows, hidden_units, epochs, seed=seed)
    for name in compress(names, (rbm.recall(rows) != rows).any(axis=1)):
        print(f"{name} was not stored exactly: try more --epochs", file=sys.stderr)
    # Whatever covers the lost part must favour no picture.
    starts = np.where(known, cues, memories.mean(axis=0)).reshape(len(cues), -1)
    restored, settled = rbm.recall(
        starts, known=known.ravel() if lost else None, max_steps=max_steps, return_settled=True
    )
    for i, result in enumerate(restored.reshape(cues.shape) > 0.5):
        pictures.write(targets[i], result)
        verdict = _verdict(result, cues[i], known, memories, names)
        print(f"{inputs[i]} -> {targets[i]}: {verdict}{'' if settled[i] else ' (did not settle)'}")
