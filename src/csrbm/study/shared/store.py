"""Costly calls that a run makes once, however many of its jobs ask and under whatever name."""

import hashlib
import json
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from csrbm.atomic import atomic_write
from csrbm.study.shared import locks, records
from csrbm.study.shared.checkpoints import Checkpoints

_log = logging.getLogger(__name__)


@dataclass
class Store:
    """It keeps each call's result, and only points to the files that the call wrote."""

    folder: Path
    # From a module's name to a digest of the code that it runs.
    code_digest: Callable[[str], str] = str
    recompute: bool = False  # for a job that was forced to run again

    def once(
        self, function: Callable[..., Any], outputs: dict[str, Path] | None = None, **arguments: Any
    ) -> Any:
        """Call the function, or return an equal call's result and copy its files to `outputs`.

        The function stands at a module's top level, and returns what JSON can hold. So do its
        arguments, but for paths, which count by their content, and the job's `Checkpoints`.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        outputs = outputs or {}
        call = [self.code_digest(function.__module__), function.__name__, arguments]
        text = json.dumps(call, sort_keys=True, default=self._stand_in)
        path = self.folder / f"{hashlib.sha256(text.encode()).hexdigest()[:32]}.json"
        with locks.wait_for(path.with_suffix(".lock")):
            earlier = None if self.recompute else records.read_if_whole(path)
            if earlier and self._copy_files(earlier["files"], outputs):
                _log.info("%s has had this call before: see %s", function.__name__, path)
            else:
                result = function(**arguments, **outputs)
                files = {
                    name: [os.path.relpath(file, self.folder), records.sha256(file)]
                    for name, file in outputs.items()
                }
                records.write(path, {"result": result, "files": files})
            return records.read(path)["result"]

    def _copy_files(self, files: dict[str, list[str]], outputs: dict[str, Path]) -> bool:
        """Return False if a file has since been removed or replaced."""
        for name, (place, digest) in files.items():
            try:
                content = (self.folder / place).read_bytes()
            except FileNotFoundError:
                return False
            if hashlib.sha256(content).hexdigest() != digest:
                return False
            with atomic_write(outputs[name]) as file:
                file.write(content)
        return True

    def _stand_in(self, argument: object) -> str | None:
        if isinstance(argument, Checkpoints):
            return None
        if not isinstance(argument, Path):
            raise TypeError(f"The store cannot compare two of {type(argument).__name__}")
        return records.fingerprint(argument)
