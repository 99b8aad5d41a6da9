"""Every result carries the key of the job that made it, in a record under keys/.

A key is a digest of the job's code and settings, and of the keys of its inputs. So it follows from
the config alone, and any change upstream changes it.
"""

import uuid
from dataclasses import dataclass
from pathlib import Path

from csrbm.study.shared import records

FOLDER = "keys"


@dataclass(frozen=True)
class Results:
    """The files that one job makes, and the key that they have under the present config."""

    root: Path
    files: tuple[str, ...]
    key: str

    @property
    def _path(self) -> Path:
        return self.root / FOLDER / f"{self.files[0]}.json"

    @property
    def _record(self) -> records.Row:
        return records.read_if_whole(self._path) or {}

    @property
    def existing(self) -> list[Path]:
        return [self.root / file for file in self.files if (self.root / file).exists()]

    @property
    def have_another_key(self) -> bool:
        """A file that no job of ours has made has no key."""
        return self._record.get("key") not in (None, self.key)

    @property
    def are_finished(self) -> bool:
        record = self._record
        return record.get("key") == self.key and "fingerprints" in record

    def begin(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        records.write(self._path, {"key": self.key})

    def finish(self) -> None:
        fingerprints = {file: records.fingerprint(self.root / file) for file in self.files}
        records.write(self._path, {"key": self.key, "fingerprints": fingerprints})

    def require_current(self, file: str) -> None:
        path = self.root / file
        if not self.are_finished:
            raise ValueError(
                f"{path} was not made under this config and code. Run again with no flag that "
                "holds jobs back, such as --allowed-rules or --batch."
            )
        if self._record["fingerprints"][file] != records.fingerprint(path):
            raise ValueError(f"{path} has changed since it was made. Delete it, and run again.")

    def trigger(self) -> str:
        """Return a file for the job's input, which is new whenever its results are not current.

        Snakemake compares params only if it has its own records, and only under some flags. It
        always reruns a job whose input is new.
        """
        # It has a folder to itself, because Snakemake lists each folder only once.
        name = f"{FOLDER}/planned/{self.key}/trigger"
        path = self.root / name
        if not path.exists() or (self.existing and not self.are_finished):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(uuid.uuid4().hex)  # Snakemake ignores a new date on the same content
        return name
