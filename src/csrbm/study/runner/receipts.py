"""A folder of results, and the receipts in it that say what each job's files were made from."""

import json
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from csrbm.atomic import write_text
from csrbm.study.shared import records


@dataclass(frozen=True)
class Receipt:
    """Of one finished job. Its paths start from the run's folder, so that the folder can move."""

    stamp: str  # a digest of the job's command, settings, code and input
    packages: str  # a digest of the libraries' versions
    outputs: dict[str, str]  # each file's SHA-256
    logs: list[str]

    @property
    def name(self) -> str:
        return min(self.outputs)


class Folder:
    def __init__(self, root: Path) -> None:
        self.root, self.path = root, root / "receipts.jsonl"
        self.receipts: dict[str, Receipt] = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else []:
            with suppress(ValueError, TypeError):  # a line that a kill cut short proves nothing
                receipt = Receipt(**json.loads(line))
                self.receipts[receipt.name] = receipt

    def receipt_for(self, name: str, stamp: str) -> Receipt | None:
        """If the job was done here under this stamp, and no file of it has been altered since."""
        receipt = self.receipts.get(name)
        if receipt is None or receipt.stamp != stamp:
            return None
        files = {self.root / output: digest for output, digest in receipt.outputs.items()}
        is_intact = all(records.sha256(file) == files[file] for file in files if file.exists())
        return receipt if is_intact else None

    def holds_all(self, receipt: Receipt) -> bool:
        return all((self.root / output).exists() for output in receipt.outputs)

    def add(self, receipt: Receipt) -> None:
        self.receipts[receipt.name] = receipt
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(asdict(receipt)) + "\n")

    def save(self) -> None:
        """Anew, without the lines that later ones have replaced."""
        self.root.mkdir(parents=True, exist_ok=True)
        write_text(self.path, "".join(f"{json.dumps(asdict(r))}\n" for r in self.receipts.values()))

    def copy_job(self, receipt: Receipt, to: "Folder") -> None:
        for name in (*receipt.outputs, *receipt.logs):
            if (self.root / name).exists():
                (to.root / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.root / name, to.root / name)
        to.add(receipt)
        if not (to.holds_all(receipt) and to.receipt_for(receipt.name, receipt.stamp)):
            raise OSError(f"{self.root / receipt.name} changed while it was copied. Start again.")

    def move(self, names: Iterable[str], to: "Folder") -> None:
        """These outputs, and with them their jobs' receipts and logs."""
        names = set(names)
        for receipt in [r for r in self.receipts.values() if not names.isdisjoint(r.outputs)]:
            to.receipts[receipt.name] = self.receipts.pop(receipt.name)
            names |= {*receipt.outputs, *receipt.logs}
        to.save()
        for name in names:
            if (self.root / name).exists():
                (to.root / name).parent.mkdir(parents=True, exist_ok=True)
                (self.root / name).replace(to.root / name)
        self.save()
