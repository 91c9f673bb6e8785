"""How far a fill is likely to lie from what was hidden."""

import numpy as np

from inpaintkit_plugins.patches.planes import blur, enlarge, halve
from inpaintkit_plugins.patches.quilt.canvas import Canvas


def uncertainty(canvas: Canvas) -> np.ndarray:
    """Texture is a guess wherever it is strong, and its figure is one wherever the rim is far."""
    axis = canvas.colours.axes[0]
    shown = halve(canvas.filled.astype(np.float32))
    main = halve(canvas.image @ (axis * np.abs(axis).mean()) * canvas.filled)
    full = canvas.image @ (axis * np.abs(axis).mean())

    def smooth(totals: np.ndarray, sigma: float) -> np.ndarray:
        return enlarge(blur(totals, sigma) / (blur(shown, sigma) + 1e-6), canvas.hole.shape)

    def contrast(sigma: float) -> np.ndarray:
        return smooth(halve(np.abs(full - smooth(main, sigma)) * canvas.filled), sigma)

    wide = max(6, canvas.pyramid.depth / 6)
    far = 1 - np.exp(-np.minimum(canvas.depth / (2 * wide), 20))
    return (contrast(1.5) + (0.2 + 1.0 * far) * contrast(wide)) * canvas.hole
