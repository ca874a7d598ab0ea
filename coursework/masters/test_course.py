"""The commands ``assign``, ``grade`` and ``export``, mostly on a toy assignment."""

import csv
import os
import shutil
import subprocess
import sys
import sysconfig

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.course import runner, submission
from tools.course.__main__ import main
from tools.course.assign import assign
from tools.course.export import export, git
from tools.course.grade import as_text, grade
from tools.course.masters import ASSIGNMENTS, MASTERS, ROOT, CourseError, find_masters

pytest.importorskip("nbgrader", reason='needs pip install -e ".[instructor]"')

DOUBLE, HALF = "def double(x):\n    return 2 * x", "def half(x):\n    return x / 2"
SECRETS = "SECRET", "31337"


def cell(name, source, *, solution=False, points=None):
    flags = {"grade_id": name, "solution": solution, "locked": not solution}
    flags |= {"grade": points is not None, "schema_version": 3}
    if points is not None:
        flags["points"] = points
    make = new_markdown_cell if name.startswith("written") else new_code_cell
    return make(source, metadata={"nbgrader": flags})


def hidden(name, claim, points):
    source = f"# Other inputs.\n# BEGIN HIDDEN TESTS\nassert {claim}\n# END HIDDEN TESTS"
    return cell(name, source, points=points)


def write(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells)), path)


def toy_course(root, setup="one = 1"):
    write(
        root / MASTERS / "toy/sums.ipynb",
        cell("setup", setup),
        cell("answer-double", DOUBLE + "  # SECRET", solution=True),
        cell("check-double", "assert double(one) == 2, 'Double it.'"),
        hidden("test-double", "double(31337) == 62674, 'SECRET'", 3),
        cell("answer-half", HALF + "  # SECRET", solution=True),
        hidden("test-half", "half(4) == 2 * one", 4),
        cell("written-1", "The SECRET answer.", solution=True, points=5),
    )
    return root


def hand_in(folder, double=DOUBLE, extra="", text="Because."):
    write(
        folder / "sums.ipynb",
        new_code_cell(extra),
        cell("answer-double", double, solution=True),
        hidden("test-double", "True", 99),  # the master's must take its place
        cell("answer-half", HALF, solution=True),
        cell("written-1", text, solution=True, points=5),
    )


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def feedback(out, student):
    return (out / "feedback" / student / "toy.html").read_text("utf-8")


@pytest.fixture
def root(tmp_path):
    return toy_course(tmp_path / "book")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The marks of a class in which nearly everything has gone wrong."""
    root = toy_course(tmp_path_factory.mktemp("book"))
    inbox, out = root / "inbox", root / "out"
    untidy = "%time import sys\nprint('warning', file=sys.stderr)\none = 9"
    hand_in(inbox / "right/nested", DOUBLE + "\ninput()", untidy)
    hand_in(inbox / "right/nested/.ipynb_checkpoints", "")
    hand_in(inbox / "=wrong é", "def double(x): return 0", text="<script>alert(1)</script>")
    hand_in(inbox / "syntax", "def double(x:", text="YOUR ANSWER HERE")
    flood = "def double(x):\n    while x > 1: print('x' * 9999)\n    return 2"
    hand_in(inbox / "endless", flood)
    hand_in(inbox / "crash", extra="import os; os._exit(0)")
    telltale = "def double(x):\n    print(x)\n    raise type(f'E{x}', (Exception,), {})(x)"
    hand_in(inbox / "telltale", telltale)
    write(inbox / "stripped/sums.ipynb", new_code_cell(DOUBLE), new_code_cell(HALF))
    (inbox / "missing").mkdir()
    hand_in(inbox / "twice/old")
    hand_in(inbox / "twice/new")
    for name, content in [("text", b"\xff not JSON"), ("shape", b'{"cells": [3]}')]:
        (inbox / name).mkdir()
        (inbox / name / "sums.ipynb").write_bytes(content)
    before = {path: path.read_bytes() for path in inbox.rglob("*.ipynb")}
    grade(inbox, out, seconds=3, root=root)
    assert before == {
        path: path.read_bytes() for path in inbox.rglob("*") if path.is_file()
    }
    return out


@pytest.mark.parametrize(
    ("student", "marks", "status"),
    [
        ("right", 7, "graded"),
        ("stripped", 7, "graded"),
        ("crash", 7, "graded"),
        ("'=wrong é", 4, "graded"),
        ("syntax", 4, "graded"),
        ("endless", 4, "graded"),
        ("telltale", 4, "graded"),
        ("missing", 0, "missing"),
        ("twice", 0, "ambiguous"),
        ("text", 0, "unreadable"),
        ("shape", 0, "unreadable"),
    ],
)
def test_a_fault_costs_only_its_own_marks(graded, student, marks, status):
    row = table(graded / "marks.csv")[student]
    assert (row["marks"], row["out_of"]) == (str(marks), "7")
    assert row["status"].startswith(status)


def test_written_answers_wait_for_a_marker_unless_blank(graded):
    rows = table(graded / "written.csv")
    marks = [rows[name]["marks"] for name in ["right", "stripped", "syntax", "missing"]]
    assert marks == ["", "", "0", "0"]
    assert "not found" in rows["stripped"]["comment"]


def test_feedback_says_what_went_wrong(graded):
    assert "Double it." in feedback(graded, "=wrong é")
    assert "SyntaxError" in feedback(graded, "syntax")
    assert "Other inputs.<td>timed out" in feedback(graded, "endless")
    assert "your cell 1: crashed" in feedback(graded, "crash")


def test_feedback_is_small_inert_and_keeps_the_secrets(graded):
    pages = [path.read_text("utf-8") for path in graded.rglob("*.html")]
    assert len(pages) == 11
    for page in pages:
        assert len(page) < 5000
        assert not any(word in page for word in [*SECRETS, "<script"])


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "＝1"])
def test_no_name_becomes_a_formula(name):
    assert as_text(name) == "'" + name


def test_an_oversized_submission_or_a_link_is_not_read(root, tmp_path, monkeypatch):
    hand_in(tmp_path / "large")
    monkeypatch.setattr(submission, "LARGEST_BYTES", 100)
    with pytest.raises(submission.Unusable, match="clear the outputs"):
        submission.read_submission(tmp_path / "large", "sums.ipynb")
    if os.name == "posix":
        (tmp_path / "large/link.ipynb").symlink_to(find_masters(root)["toy"])
        with pytest.raises(submission.Unusable, match="a link"):
            submission.read_submission(tmp_path / "large", "link.ipynb")


def test_a_notebook_has_a_time_limit_of_its_own(monkeypatch):
    monkeypatch.setattr(runner, "NOTEBOOK_LIMITS", 1)
    outcomes = runner.run_cells([], ["while True: pass", "pass"], seconds=0.2)
    assert [outcome.status for outcome in outcomes] == ["timed out", "not run"]


def test_a_broken_environment_is_not_blamed_on_students(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")  # nor may this turn assertions off
    root = toy_course(tmp_path, setup="assert False")
    hand_in(tmp_path / "inbox/a")
    with pytest.raises(CourseError, match="no student's fault"):
        grade(tmp_path / "inbox", tmp_path / "out", root=root)
    assert not table(tmp_path / "out/marks.csv")


@pytest.mark.parametrize(
    ("inbox", "out", "options", "message"),
    [
        ("inbox", "book", {}, "in use"),
        ("inbox", "inbox/out", {}, "among the submissions"),
        ("absent", "out", {}, "not a folder"),
        ("inbox/a", "out", {}, "belongs to no student"),
        ("book/coursework/masters/toy/empty", "out", {}, "Nothing to grade"),
        ("inbox", "out", {"only": ["tyo"]}, "Choose from toy"),
        ("inbox", "out", {"seconds": 0}, "above 0"),
    ],
)
def test_grade_refuses_before_it_writes(root, tmp_path, inbox, out, options, message):
    hand_in(tmp_path / "inbox/a")
    (root / MASTERS / "toy/empty").mkdir()
    before = set(tmp_path.rglob("*"))
    with pytest.raises(CourseError, match=message):
        grade(tmp_path / inbox, tmp_path / out, root=root, **options)
    assert set(tmp_path.rglob("*")) == before


def test_assign_never_overwrites_work(root, tmp_path):
    path = tmp_path / "class/toy/sums.ipynb"
    assert assign(tmp_path / "class", root) == [f"{path}: written"]
    assert not any(secret in path.read_text() for secret in SECRETS)
    assert assign(tmp_path / "class", root) == [f"{path}: up to date"]
    path.write_text("hours of work")
    assert "KEPT" in assign(tmp_path / "class", root)[0]
    assert path.read_text() == "hours of work"


def test_assign_names_what_is_missing(root, tmp_path, monkeypatch):
    with pytest.raises(CourseError, match="full repository"):
        assign(tmp_path / "class", tmp_path)
    monkeypatch.setitem(sys.modules, "nbgrader", None)
    with pytest.raises(CourseError, match=r"\[instructor\]"):
        assign(tmp_path / "class", root)


def commit(root):
    git(root, "init")
    git(root, "add", "--all")
    git(root, "-c", "user.name=Test", "-c", "user.email=", "commit", "--message=SECRET")


def test_the_export_has_student_versions_and_no_trace_of_a_master(root, tmp_path):
    shutil.copy(ROOT / "coursework/.gitignore", root / "coursework")
    (root / "requirements.txt").write_text("numpy")
    commit(root)
    (root / "marks.csv").write_text("untracked, and SECRET")
    hand_in(root / ASSIGNMENTS / "toy", text="A student's SECRET.")
    copy = tmp_path / "class"
    export(copy, root)
    files = ["coursework/assignments/toy/sums.ipynb", "requirements.txt"]
    assert git(copy, "ls-files").split() == files
    assert git(copy, "status", "--porcelain", "--ignored") == git(copy, "remote") == ""
    assert git(copy, "rev-list", "--all", "--count").strip() == "1"
    objects = subprocess.check_output(
        ["git", "cat-file", "--batch-all-objects", "--batch"], cwd=copy
    )
    assert b"YOUR CODE HERE" in objects and b"SECRET" not in objects
    with pytest.raises(CourseError, match="in use"):
        export(copy, root)


def test_the_export_refuses_a_stray_master_and_a_folder_without_git(root, tmp_path):
    with pytest.raises(CourseError, match="Export from a clone"):
        export(tmp_path / "class", root)
    shutil.copy(find_masters(root)["toy"], root / "backup.ipynb")
    commit(root)
    with pytest.raises(CourseError, match="backup.ipynb looks like a master"):
        export(tmp_path / "class", root)
    assert not (tmp_path / "class").exists()


def test_the_commands_on_a_real_assignment(tmp_path):
    main(["assign", str(tmp_path / "inbox/blank")])
    shutil.copytree(ROOT / MASTERS / "2-solver", tmp_path / "inbox/model")
    command = ["grade", str(tmp_path / "inbox"), str(tmp_path / "out"), "--only=2-solver"]
    main(command)
    rows = table(tmp_path / "out/marks.csv")
    assert (rows["blank"]["marks"], rows["model"]["marks"]) == ("0", "70")
    with pytest.raises(SystemExit, match="in use"):
        main(command)


@pytest.mark.filterwarnings("ignore:Object of type")  # from its database
def test_nbgrader_itself_can_release_and_grade_a_master(tmp_path, monkeypatch):
    # nbgrader runs alembic by name, and the environment may not be activated.
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    from nbgrader.api import Gradebook
    from nbgrader.converters import Autograde, GenerateAssignment
    from nbgrader.coursedir import CourseDirectory

    for folder in ["source", "submitted/model"]:
        shutil.copytree(ROOT / MASTERS / "1-bounds", tmp_path / folder / "1-bounds")
    course = CourseDirectory(root=str(tmp_path), assignment_id="1-bounds")
    GenerateAssignment(coursedir=course).start()
    Autograde(coursedir=course).start()
    with Gradebook(course.db_url) as gradebook:
        assert gradebook.find_submission("1-bounds", "model").code_score == 70
