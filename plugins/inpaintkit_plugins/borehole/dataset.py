"""Borehole images in train/ and test/, from different wells. Rows are depth and columns azimuth.

The strips and the sweep of coverage are SAAD's. Its wells and its strips' widths are not published.
"""

from inpaintkit.interfaces import Dataset, Item, Protocol, Split, file_item, file_names

# Holes that leave 80, 70, 60, 50 and 40% of the wall measured.
COVERAGES = ((0.18, 0.22), (0.28, 0.32), (0.38, 0.42), (0.48, 0.52), (0.58, 0.62))


class Borehole(Dataset):
    protocols = (Protocol("borehole", 1, "strips", ((0.20, 0.40),)), Protocol("coverage", 1, "strips", COVERAGES))
    where = (
        "Put image logs in borehole/train/ and borehole/test/, from different wells. Petrobras publishes acoustic "
        "ones under CC BY 4.0 at https://github.com/petrobras/waid."
    )

    def items(self, split: Split) -> list[Item]:
        if self.root is None:
            return []
        folder = self.root / split
        return [file_item(folder, name, options=self.options, domain="borehole") for name in file_names(folder)]

    def subset(self, split: Split) -> str:
        return f"the logs in {split}/"
