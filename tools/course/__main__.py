"""The command line of ``assign``, ``grade`` and ``export``."""

import argparse
import sys
from pathlib import Path

from tools.course.assign import assign
from tools.course.export import export
from tools.course.grade import SECONDS, grade
from tools.course.masters import ASSIGNMENTS, ROOT, CourseError


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="python -m tools.course", description="Make, grade and publish the coursework."
    )
    commands = top.add_subparsers(dest="command", required=True)

    command = commands.add_parser("assign", help="make the student versions")
    command.add_argument(
        "destination",
        nargs="?",
        type=Path,
        default=ROOT / ASSIGNMENTS,
        help=f"default: {ASSIGNMENTS}",
    )

    command = commands.add_parser("grade", help="RUN the students' code, and mark it")
    command.add_argument("submissions", type=Path, help="holds a folder for each student")
    command.add_argument("out", type=Path, help="a new folder, for marks and feedback")
    command.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="ASSIGNMENT",
        help="such as 1-bounds; may be repeated (default: all that were handed in)",
    )
    command.add_argument(
        "--seconds", type=float, default=SECONDS, help=f"for each cell (default: {SECONDS})"
    )

    command = commands.add_parser("export", help="copy the repository without the masters")
    command.add_argument("destination", type=Path, help="a new folder")
    return top


def main(argv: list[str] | None = None) -> None:
    arguments = parser().parse_args(argv)
    try:
        if arguments.command == "assign":
            print(*assign(arguments.destination), sep="\n")
        elif arguments.command == "grade":
            grade(arguments.submissions, arguments.out, arguments.only, arguments.seconds)
            print(f"Marks and feedback are in {arguments.out}.")
        else:
            export(arguments.destination)
            print(f"The class's copy is in {arguments.destination}. Publish only that.")
    except (CourseError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
