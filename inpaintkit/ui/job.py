"""Slow work, on a thread of its own."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from threading import Thread


class Job(Thread):
    """A cancelled job is given up at once. It runs on to the end of its window, and its result is dropped."""

    def __init__(self, label: str, work: Callable[[Job], None]) -> None:
        super().__init__(target=work, args=(self,), daemon=True)
        self.label, self.share, self.cancelled = label, 0.0, False
        self.notices: list[str] = []

    def progress(self, done: int, total: int) -> None:
        if self.cancelled:
            raise CancelledError
        self.share = done / total
