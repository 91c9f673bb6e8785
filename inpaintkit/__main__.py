"""The `inpaintkit` program."""

import gc

from inpaintkit.cli import main


def run() -> None:
    # Importing torch makes a million objects that live for good, and the collector would walk them again and again,
    # and once more on the way out. That is a quarter of a short command's time.
    gc.set_threshold(200_000)
    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
