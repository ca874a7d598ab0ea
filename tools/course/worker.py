"""The process in which a submission runs.

It reads one cell from each line of its input, and answers with one line: the cell's error,
or an empty string. Whatever the cells print is thrown away, so they cannot flood anything.
"""

import contextlib
import json
import os
import sys
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

MEMORY_BYTES = 4 * 2**30
FILE_BYTES = 100 * 2**20
MESSAGE_CHARACTERS = 400


class Shell(InteractiveShell):
    def enable_gui(self, gui: Any = None) -> None:
        """Let ``%matplotlib inline`` pass, although there is no screen."""

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Nobody would see it."""


def limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        for kind, most in [
            (resource.RLIMIT_AS, MEMORY_BYTES),
            (resource.RLIMIT_FSIZE, FILE_BYTES),
            (resource.RLIMIT_CORE, 0),
        ]:
            with contextlib.suppress(ValueError, OSError):  # not every system has each
                resource.setrlimit(kind, (most, most))


def main() -> None:
    limit_resources()
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
    with open(os.dup(0)) as requests, open(os.dup(1), "w") as replies:
        for stream in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        for line in requests:
            result = shell.run_cell(json.loads(line), silent=True)
            error = result.error_before_exec or result.error_in_exec
            message = "" if result.success else f"{type(error).__name__}: {error}"
            print(json.dumps(message[:MESSAGE_CHARACTERS]), file=replies, flush=True)


if __name__ == "__main__":
    main()
