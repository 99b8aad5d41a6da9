"""A user's mistake ends the run with its message, where Snakemake would print a traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_traceback() -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        print(f"csrbm: {error}", file=sys.stderr)
        sys.exit(2)
