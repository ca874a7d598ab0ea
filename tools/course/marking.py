"""Mark one submission against its master."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from nbformat import NotebookNode

from tools.course.masters import cells_of, name_of
from tools.course.runner import Outcome
from tools.course.submission import Cell

Runner = Callable[[list[str], list[str]], list[Outcome]]


class Test(NamedTuple):
    name: str
    description: str  # the part of the cell that students see
    status: str
    out_of: float

    @property
    def marks(self) -> float:
        return self.out_of if self.status == "passed" else 0


class Written(NamedTuple):
    name: str
    answer: str  # "" if untouched
    found: bool
    out_of: float


@dataclass
class Result:
    status: str
    tests: list[Test]
    written: list[Written]
    problems: list[tuple[str, Outcome]] = field(default_factory=list)

    @property
    def marks(self) -> float:
        return sum(test.marks for test in self.tests)

    @property
    def out_of(self) -> float:
        return sum(test.out_of for test in self.tests)


def mark(master: NotebookNode, cells: list[Cell], run: Runner) -> Result:
    """Run the student's cells, then the master's visible checks, then its hidden tests.

    The student's copies of the setup and the checks are ignored, so editing or deleting one
    changes nothing. The hidden tests run last and only their status is kept: no message
    that is shown can depend on them.
    """
    setup, checks, hidden = (cells_of(master, r) for r in ("setup", "check", "hidden"))
    given = [cell.source for cell in setup]
    replaced = {name_of(cell) for cell in setup + checks + hidden}
    shown = [
        (cell.name or f"your cell {number}", cell.source)
        for number, cell in enumerate(cells, 1)
        if cell.is_code and cell.name not in replaced
    ]
    shown += [(name_of(cell), _apart(given, cell)) for cell in checks]
    outcomes = run(given, [code for _, code in shown] + [_apart(given, c) for c in hidden])
    statuses = [outcome.status for outcome in outcomes[len(shown) :]]
    return Result(
        "graded",
        [_test(cell, status) for cell, status in zip(hidden, statuses, strict=True)],
        _written(master, cells),
        [
            (name, outcome)
            for (name, _), outcome in zip(shown, outcomes, strict=False)
            if outcome.status != "passed"
        ],
    )


def unmarked(master: NotebookNode, reason: str) -> Result:
    """The result of a submission that could not be read."""
    tests = [_test(cell, "not run") for cell in cells_of(master, "hidden")]
    return Result(reason, tests, _written(master, []))


def _apart(setup: list[str], test: NotebookNode) -> str:
    """Code that runs a test in a copy of the student's names, with the setup afresh.

    Otherwise a test's variable could replace a student's helper, or the other way round.
    """
    source = "\n".join([*setup, test.source])
    return f"exec({source!r}, globals().copy())"


def _test(cell: NotebookNode, status: str) -> Test:
    public = cell.source.partition("BEGIN HIDDEN TESTS")[0]
    description = " ".join(line.strip("# ") for line in public.splitlines()).strip()
    return Test(name_of(cell), description, status, cell.metadata.nbgrader.points)


def _written(master: NotebookNode, cells: list[Cell]) -> list[Written]:
    answers = []
    for question in cells_of(master, "written"):
        name = name_of(question)
        parts = [cell.source for cell in cells if cell.name == name]
        text = "\n\n".join(parts).replace("YOUR ANSWER HERE", "").strip()
        answers.append(Written(name, text, bool(parts), question.metadata.nbgrader.points))
    return answers
