"""A rule under which training lasts long enough to be interrupted, on however fast a machine."""

import time
from dataclasses import dataclass
from pathlib import Path

from csrbm import Penalty


@dataclass
class Slow(Penalty):
    """It dawdles while the working folder has a file `dawdle`, and fails on `fail`."""

    def signal(self, phase, memory):
        if Path("fail").exists():
            raise RuntimeError("told to fail")
        if Path("dawdle").exists():
            time.sleep(0.002)
        return -0.01 * phase.hidden
