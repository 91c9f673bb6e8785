"""The `inpaintkit` program."""

import gc
import sys

from inpaintkit.cli import main


def run() -> None:
    # The collector would walk all that torch's import creates again and again, and once more on the way out.
    # That is a quarter of a short command's time.
    gc.set_threshold(700_000)
    try:
        main()
    finally:
        if "triton" not in sys.modules:  # which reports what is left uncollected as leaks
            gc.freeze()


if __name__ == "__main__":
    run()
