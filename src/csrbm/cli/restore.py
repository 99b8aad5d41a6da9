"""`csrbm recall`: store a folder of pictures, and restore damaged ones."""

import sys
from pathlib import Path

import numpy as np

from csrbm.cli.arguments import check_outputs
from csrbm.core.arrays import Array
from csrbm.data import pictures
from csrbm.estimators.memory import is_nearer_than_chance, memorise


def _destinations(inputs: list[Path], output: Path) -> list[Path]:
    targets = [output / f"{path.stem}.png" for path in inputs]
    for place, target in enumerate(targets):
        if target in targets[:place]:
            raise ValueError(f"Two damaged pictures would both become {target}: rename one")
    return targets


def _verdict(result: Array, cue: Array, known: Array, memories: Array, names: list[Path]) -> str:
    errors = (result != memories).sum(axis=(1, 2))
    nearest, name = memories[errors.argmin()], names[errors.argmin()].name
    match = f"{errors.min():,} pixels from {name}" if errors.min() else f"equals {name}"
    distance = f"{(result != cue).sum():,} of {cue.size:,} pixels differ from the input"
    if is_nearer_than_chance(cue, nearest, known, len(memories)):
        return f"{match}; {distance}"
    return f"no match, as the closest, {name}, is no nearer to the input than chance; {distance}"


def restore_pictures(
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
    names, masks = pictures.find(stored), [lost] if lost else []
    inputs = [file for path in damaged for file in pictures.find(path)]
    images = pictures.read_all([*names, *inputs, *masks])
    memories, cues = images[: len(names)], images[len(names) : len(names) + len(inputs)]
    known = ~images[-1] if lost else np.ones_like(images[0])
    if lost:
        if known.all() or not known.any():
            raise ValueError(f"{lost} must be white where pixels are lost, and black elsewhere")
        cues = np.array([pictures.read(path, known) for path in inputs])
    targets = _destinations(inputs, output)
    check_outputs(targets, [*names, *inputs, *masks], overwrite)

    rows = memories.reshape(len(names), -1)
    rbm = memorise(rows, hidden_units, epochs, seed=seed)
    for name, is_lost in zip(names, (rbm.recall(rows) != rows).any(axis=1), strict=True):
        if is_lost:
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
