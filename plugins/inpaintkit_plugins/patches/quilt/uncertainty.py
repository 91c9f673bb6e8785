"""How far a fill is likely to lie from what was hidden. The weights are fitted to the errors on training pictures."""

import numpy as np

from inpaintkit_plugins.patches.layout.search import COST_FLOOR
from inpaintkit_plugins.patches.planes import blur, enlarge
from inpaintkit_plugins.patches.quilt.canvas import Canvas

FAR = 12.0  # pixels from the rim, beyond which it tells little


def uncertainty(canvas: Canvas) -> np.ndarray:
    """Fine texture is a guess wherever it is strong, and the layout is one wherever its patches match badly."""
    shown, main = canvas.filled.astype(np.float32), canvas.colours.of(canvas.image, 1)[0]
    weight = blur(shown, 1.5) + 1e-6
    grain = blur(np.abs(main - blur(main * shown, 1.5) / weight) * shown, 1.5) / weight
    grain *= np.abs(canvas.colours.axes[0]).mean()
    far = 1 - np.exp(np.maximum(canvas.depth / -FAR, -20))
    if canvas.sketch.mismatch is None:
        mismatch = 3 * blur(grain, 4)
    else:
        mismatch = enlarge(
            np.sqrt(np.maximum(canvas.sketch.mismatch - COST_FLOOR, 0)), shown.shape, canvas.sketch.scale
        )
        mismatch *= (3 / canvas.image.shape[2]) ** 0.5
    return ((0.55 + 0.7 * far) * grain + (0.15 + 0.5 * far) * mismatch) * canvas.colours.spread * canvas.hole
