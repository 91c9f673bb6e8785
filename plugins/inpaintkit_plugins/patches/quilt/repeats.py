"""Continue a drawn pattern exactly. One piece's rim cannot tell where in a gap a check's corner lies."""

import numpy as np

from inpaintkit_plugins.patches.layout.changes import repeats
from inpaintkit_plugins.patches.quilt.canvas import Canvas
from inpaintkit_plugins.patches.quilt.piece import piece_at

FEW_VALUES, MOST_PIXELS = 64, 1024**2
EXACT = 0.002


def copy_repeats(canvas: Canvas) -> None:
    """If the whole picture repeats under some shifts, fill what they reach."""
    main, known = canvas.main, canvas.known
    if known.size > MOST_PIXELS or not 1 < len(np.unique(main.ravel()[::7][known.ravel()[::7]])) <= FEW_VALUES:
        return
    whole = np.s_[0 : known.shape[0], 0 : known.shape[1]]
    for down, across in repeats(main, known, EXACT)[0].T.tolist():
        piece = piece_at(canvas, whole, (down, across))
        if (taken := canvas.todo & piece.source).any():
            canvas.lay(np.flatnonzero(taken), piece.origin[taken])
        if not canvas.todo.any():
            return
