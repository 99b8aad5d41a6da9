"""Step: store ten letters, damage them, and recall them."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from csrbm.core.arrays import Array
from csrbm.estimators.memory import memorise
from csrbm.estimators.rbm import RBM
from csrbm.study.shared import records
from csrbm.study.shared.records import Spec

SIDE = 20
SHOWN_NOISE = 0.2


def letters() -> Array:
    """Draw A to J, as rows of 0s and 1s."""
    rows = []
    for letter in "ABCDEFGHIJ":
        image = Image.new("L", (SIDE, SIDE))
        font, centre = ImageFont.load_default(SIDE + 2), (SIDE / 2, SIDE / 2)
        ImageDraw.Draw(image).text(centre, letter, 255, font, anchor="mm", stroke_width=1)
        rows.append(np.asarray(image).ravel() > 127)
    return np.array(rows, np.float32)


def damage(rows: Array, noise: float, rng: np.random.Generator) -> Array:
    """Flip exactly this share of each row's pixels."""
    ranks = rng.random(rows.shape).argsort(axis=1)
    return np.where(ranks < round(noise * rows.shape[1]), 1 - rows, rows)


def measure(scores: Path, pictures: Path, seeds: list[int], settings: Spec) -> None:
    stored = letters()
    truth = np.repeat(stored, settings["trials"], axis=0)
    rows = []
    shown: dict[str, Array] = {}
    for seed in seeds:
        rng = np.random.default_rng(seed)
        denoising = memorise(
            stored, settings["hidden_units"], settings["epochs"], settings["corruption"], seed
        )
        plain = RBM(**denoising.get_params()).set_params(corruption=0.0, centered=False)
        plain.fit(np.tile(stored, (100, 1)))
        for level in settings["noise"]:
            damaged = damage(truth, level, rng)
            restored = {
                "denoising": denoising.recall(damaged),
                "plain_cd": plain.recall(damaged),
                "nearest": stored[(damaged[:, None] != stored).sum(axis=2).argmin(axis=1)],
            }
            for name, result in restored.items():
                exact = float((result == truth).all(axis=1).mean())
                rows.append({"memory": name, "noise": level, "seed": seed, "exact": exact})
        if not shown:
            damaged = damage(stored, SHOWN_NOISE, rng)
            shown = {
                "Stored": stored,
                f"{SHOWN_NOISE:.0%} flipped": damaged,
                "Recalled": denoising.recall(damaged),
            }
    records.write(scores, rows)
    records.write_pictures(pictures, shown, [SIDE, SIDE])
