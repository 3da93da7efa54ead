"""What every command shares: messages, progress bars and JSON."""

import json
import logging
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, NoReturn

from wuti.io.files import page_name

if TYPE_CHECKING:
    from wuti.document.records import Failed


NEEDS_TEXT = "characters are found by their text or reading; `wuti read -C DIR` reads what an earlier release added"


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that a file name cannot steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda match: ascii(match[0])[1:-1], text)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def complain(message: str) -> None:
    print(f"wuti: {printable(message)}", file=sys.stderr)


class _LogHandler(logging.Handler):
    """It finds standard error anew each time, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        for line in self.format(record).split("\n"):
            print(printable(line), file=sys.stderr)


def show_log(verbose: bool) -> None:
    if verbose:
        logging.basicConfig(format="%(asctime)s [%(process)d] %(name)s: %(message)s", handlers=[_LogHandler()])
        logging.getLogger("wuti").setLevel(logging.DEBUG)


def complain_of_page(source: str, page: int, fault: str) -> None:
    complain(f"{page_name(source, page)}: {fault}")


def report_failures(failed: "Iterable[Failed]") -> None:
    for failure in failed:
        complain_of_page(failure.source, failure.page, failure.error)


@cache  # A second time, it would silence wuti too.
def silence_decoders() -> None:
    """Keeps standard error for wuti's own lines. libtiff writes to it directly, without the file's name."""
    warnings.filterwarnings("ignore", module="PIL")
    windows_console = os.name == "nt" and sys.stderr.isatty()  # It needs Python's own writer.
    if sys.__stderr__ is None or windows_console:
        return
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, encoding="utf-8", errors="backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def finish(failed: "Sequence[Failed]", as_json: bool, answer: object, words: str) -> NoReturn:
    report_failures(failed)
    print_json(answer) if as_json else print(printable(words))
    sys.exit(int(bool(failed)))


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False), flush=True)


@contextmanager
def interruptible() -> Iterator[list[KeyboardInterrupt]]:
    """Lets Ctrl-C end a loop, so that what is done can still be shown. The list then holds the interruption."""
    caught: list[KeyboardInterrupt] = []
    try:
        yield caught
    except KeyboardInterrupt as interruption:
        caught.append(interruption)
        complain("interrupted; the remaining pages were not analysed")


def _log_lines() -> Callable[[str, int, int], None]:
    tenths: dict[str, int] = {}

    def report(name: str, done: int, total: int) -> None:
        if tenths.get(name) != (tenth := 10 * done // total):
            tenths[name] = tenth
            print(f"{name}: {done}/{total}", file=sys.stderr, flush=True)

    return report


@contextmanager
def progress(shown: bool = True, logged: bool = False) -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function of a task's name, how much is done and how much there is.

    Bars are drawn only on a terminal. Elsewhere a job long enough to be `logged` prints a line now and then.
    """
    if not (shown and sys.stderr.isatty()):
        yield _log_lines() if logged else lambda name, done, total: None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = ("{task.description}", bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    tasks: dict[str, bars.TaskID] = {}
    # Standard output is drawn above the bar only if it goes to the terminal too: a redirection keeps it.
    console = Console(stderr=True, soft_wrap=True)
    with bars.Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty(), speed_estimate_period=120
    ) as display:

        def report(name: str, done: int, total: int) -> None:
            if name not in tasks:
                tasks[name] = display.add_task(name, total=total, completed=done)
            display.update(tasks[name], completed=done)

        yield report
