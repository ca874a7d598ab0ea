"""Read a student's notebook, trusting nothing about its form."""

import json
from pathlib import Path
from typing import NamedTuple

LARGEST_BYTES = 50 * 2**20


class Unusable(Exception):
    """Why a submission cannot be graded, in words for the student."""


class Cell(NamedTuple):
    name: str  # nbgrader's id, or "" for a cell that the student added
    is_code: bool
    source: str


def locate(folder: Path, filename: str) -> list[Path]:
    """Every file of this name in a student's folder, but for Jupyter's checkpoints."""
    return sorted(
        path
        for path in folder.rglob(filename)
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def read_submission(folder: Path, filename: str) -> list[Cell]:
    paths = locate(folder, filename)
    if not paths:
        raise Unusable(f"missing: no file is called {filename}")
    if len(paths) > 1:
        raise Unusable(f"ambiguous: {len(paths)} files are called {filename}")
    path = paths[0]
    # A link could point at the master, whose model answers the feedback would then quote.
    if path.is_symlink() or not path.is_file():
        raise Unusable("unreadable: a link or a folder, not a file")
    if path.stat().st_size > LARGEST_BYTES:
        raise Unusable(f"unreadable: over {LARGEST_BYTES >> 20} MiB; clear the outputs")
    try:
        return [
            Cell(
                str(cell.get("metadata", {}).get("nbgrader", {}).get("grade_id", "")),
                cell["cell_type"] == "code",
                "".join(cell["source"]),
            )
            for cell in json.loads(path.read_bytes())["cells"]
        ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Unusable("unreadable: not a valid notebook") from None
