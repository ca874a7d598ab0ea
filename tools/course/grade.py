"""Grade a folder of submissions into two CSV files and a page for each notebook."""

import csv
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tools.course.feedback import page
from tools.course.marking import Result, mark, unmarked
from tools.course.masters import ROOT, CourseError, find_masters, read_master, require_empty
from tools.course.runner import run_cells
from tools.course.submission import Unusable, locate, read_submission

SECONDS = 30
MARKS = ["student", "assignment", "status", "marks", "out_of"]
WRITTEN = ["student", "assignment", "question", "marks", "out_of", "comment"]


def grade(
    submissions: Path,
    out: Path,
    only: Sequence[str] = (),
    seconds: float = SECONDS,
    root: Path = ROOT,
) -> None:
    """Grade the assignments in ``only``, or else each one that somebody has handed in."""
    if not 0 < seconds <= 3600:
        raise CourseError(f"--seconds must be above 0 and at most 3600; got {seconds:g}.")
    students = _students(submissions)
    masters = _due(find_masters(root), students, only)
    if out.resolve().is_relative_to(submissions.resolve()):
        raise CourseError(f"{out} lies among the submissions. Name a folder outside them.")
    require_empty(out)
    out.mkdir(parents=True, exist_ok=True)
    _append(out / "marks.csv", MARKS)
    _append(out / "written.csv", WRITTEN)
    run = partial(run_cells, seconds=seconds)
    for assignment, path in masters.items():
        master = read_master(path)
        for folder in students:
            try:
                result = mark(master, read_submission(folder, path.name), run)
            except Unusable as reason:
                result = unmarked(master, str(reason))
            _record(out, folder.name, assignment, result)
            marks = f"{result.marks:g}/{result.out_of:g}"
            print(f"{assignment} {folder.name!r}: {marks}, {result.status}", flush=True)


def _students(submissions: Path) -> list[Path]:
    layout = "Give each student a folder there, as in SUBMISSIONS/STUDENT/bounds.ipynb."
    if not submissions.is_dir():
        raise CourseError(f"{submissions} is not a folder. {layout}")
    if loose := sorted(submissions.glob("*.ipynb")):
        raise CourseError(f"{loose[0]} belongs to no student. {layout}")
    folders = sorted(path for path in submissions.iterdir() if path.is_dir())
    return [folder for folder in folders if not folder.name.startswith((".", "__MACOSX"))]


def _due(
    masters: dict[str, Path], students: list[Path], only: Sequence[str]
) -> dict[str, Path]:
    if unknown := sorted(set(only) - set(masters)):
        raise CourseError(f"There is no {unknown[0]}. Choose from {', '.join(masters)}.")
    names = only or [
        name
        for name, path in masters.items()
        if any(locate(folder, path.name) for folder in students)
    ]
    if not (names and students):
        files = ", ".join(path.name for path in masters.values())
        raise CourseError(f"Nothing to grade: no student's folder holds any of {files}.")
    return {name: masters[name] for name in names}


def _record(out: Path, student: str, assignment: str, result: Result) -> None:
    """Write a result at once, so that an interrupted run keeps what it has done."""
    who = [as_text(student), assignment]
    _append(out / "marks.csv", [*who, result.status, result.marks, result.out_of])
    for written in result.written:
        # A lost cell gets no mark yet: the answer may be elsewhere in the notebook.
        lost = result.status == "graded" and not written.found
        marks = "" if written.answer or lost else 0
        comment = "cell not found: look in the notebook" if lost else ""
        _append(out / "written.csv", [*who, written.name, marks, written.out_of, comment])
    path = out / "feedback" / student / f"{assignment}.html"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page(student, assignment, result), "utf-8", errors="replace")


def as_text(name: str) -> str:
    """Put an apostrophe before a name that a spreadsheet could take for a formula."""
    return name if name[0].isalnum() else f"'{name}"


def _append(path: Path, row: Sequence[object]) -> None:
    # The byte-order mark of "utf-8-sig" lets Excel read accented names. Quoting keeps a
    # name in one cell where the separator is a semicolon or a tab.
    with path.open("a", encoding="utf-8-sig", errors="replace", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerow(row)
