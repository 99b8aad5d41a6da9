"""Print a pyproject.toml's dependencies and the study's, each pinned to its lower bound."""

import re
import sys
import tomllib
from pathlib import Path


def lowest(requirement: str) -> str:
    match = re.fullmatch(r"([\w.-]+)>=([\w.]+)(,[<!][^;]*)?", requirement.replace(" ", ""))
    if match is None:
        sys.exit(f"Write the dependency {requirement!r} as name>=lowest, then any other bounds.")
    return f"{match[1]}=={match[2]}"


if __name__ == "__main__":
    project = tomllib.loads(Path(sys.argv[1]).read_text("utf-8"))["project"]
    study = project.get("optional-dependencies", {}).get("study", [])
    print("\n".join(map(lowest, [*project["dependencies"], *study])))
