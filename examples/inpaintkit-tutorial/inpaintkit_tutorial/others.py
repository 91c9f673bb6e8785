import numpy as np
from scipy import ndimage

from inpaintkit.interfaces import Dataset, Fill, Holes, Method, Metric, Protocol, Score, file_item, file_names


class Nearest(Method):
    def fill(self, task):
        rows, columns = ndimage.distance_transform_edt(~task.known, return_distances=False, return_indices=True)
        return Fill(task.image[rows, columns])


class Disc(Holes):
    share = (0.1, 0.2)

    def draw(self, height, width, rng, share):
        rows, columns = np.ogrid[:height, :width]
        distance = np.hypot(rows - rng.uniform(0, height), columns - rng.uniform(0, width))
        return distance <= np.quantile(distance, rng.uniform(*share))


class WorstPixel(Metric):
    scores = (Score("worst", "Worst pixel", best="low", decimals=0),)

    def measure(self, case):
        return np.array([abs(case.fill.astype(int) - case.truth).max()])


class Fabrics(Dataset):
    """fabrics/train/denim/1.png and so on. Scans of one cloth share a source, which validation keeps whole."""

    protocols = (Protocol("fabrics", 1, "disc", bins=((0.1, 0.2), (0.2, 0.3)), size=128),)
    where = "Put a folder of scans for each cloth in fabrics/train and fabrics/test."

    def items(self, split):
        names = file_names(self.root / split) if self.root else []
        return [file_item(self.root / split, name, name.split("/")[0], self.options) for name in names]
