"""The listener that prints notes and progress to a terminal, and names options as flags."""

import sys
from typing import Any

from lexiscope import Listener
from lexiscope.listeners import is_quiet
from lexiscope.options.formatting import format_flag, replace_option_references
from lexiscope.support.cell_format import quote_shell_argument, replace_control_characters


class TerminalListener(Listener):
    """A listener that draws a progress bar if standard error is a terminal."""

    _progress_bar: Any = None

    def note(self, message: str) -> None:
        self._close_progress_bar()
        super().note(replace_control_characters(message))

    def progress(self, task: str, done: int, total: int | None) -> None:
        if is_quiet() or not (total and sys.stderr.isatty()):
            return super().progress(task, done, total)
        if self._progress_bar is None or self._progress_bar.tasks[0].description != task:
            from rich.console import Console
            from rich.progress import Progress

            self._close_progress_bar()
            self._progress_bar = Progress(console=Console(stderr=True), transient=True)
            self._progress_bar.add_task(task, total=total)
            self._progress_bar.start()
        self._progress_bar.update(0, completed=done)
        return self._close_progress_bar() if done >= total else None

    def phrase(self, message: str) -> str:
        """Return `message` with each option reference replaced by its command-line flag."""
        return replace_option_references(
            message, lambda *option: " ".join(map(quote_shell_argument, format_flag(*option)))
        )

    def _close_progress_bar(self) -> None:
        if self._progress_bar is not None:
            self._progress_bar.stop()
        self._progress_bar = None
