import numpy as np

from inpaintkit.interfaces import Holes


class WideBars(Holes):
    share = (0.2, 0.4)

    def draw(self, height, width, rng, share):
        rows, columns = np.mgrid[:height, :width]
        angle = rng.uniform(0, np.pi)
        across = rows * np.sin(angle) + columns * np.cos(angle)
        distance = abs(across - rng.choice(across.ravel()))
        return distance <= np.quantile(distance, rng.uniform(*share))
