"""Slow work, on a thread of its own."""

import logging
from collections.abc import Callable
from concurrent.futures import CancelledError
from threading import Thread, current_thread


class Job(Thread):
    """A cancelled job is given up at once. It runs on to the end of its window, and its result is dropped."""

    def __init__(self, label: str, work: Callable[["Job"], None]) -> None:
        super().__init__(target=work, args=(self,), daemon=True)
        self.label, self.share, self.cancelled = label, 0.0, False
        self.notices: list[str] = []

    def progress(self, done: int, total: int) -> None:
        if self.cancelled:
            raise CancelledError
        self.share = done / total


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        job = current_thread()
        if isinstance(job, Job) and not record.exc_info and record.getMessage() not in job.notices:
            job.notices.append(record.getMessage())


logging.getLogger("inpaintkit").addHandler(_Notices())
