"""A picture of a log, with its gaps in one flat colour."""

import cv2
import numpy as np
import pytest
from PIL import Image

from inpaintkit import files
from inpaintkit.interfaces import grow
from inpaintkit_plugins.borehole.painted import painted_gaps

ROWS, COLUMNS = np.indices((200, 180))
GAPS = ((COLUMNS + ROWS // 4) % 90 < 14) | ((COLUMNS + ROWS // 4) % 90 // 4 == 12)
COLOUR = (223, 239, 239)


@pytest.mark.parametrize(("nodata", "blur"), [("223,239,239", 0), ("#dfefef", 0.7)])
def test_gaps_and_their_blended_edges_are_filled_and_strays_stay(fill, texture, load, nodata, blur):
    share = (cv2.GaussianBlur(GAPS * 1.0, (3, 3), blur) if blur else GAPS)[..., None]
    picture = np.rint(share * COLOUR + (1 - share) * (40 + 80 * texture(200, 180))).astype(np.uint8)
    strays = np.zeros_like(GAPS)
    strays[20, 25] = strays[100:104, 40:44] = True
    picture[strays] = COLOUR
    Image.fromarray(picture).save("log.png")
    fill("log.png", "out.png", nodata=nodata, domain="borehole")
    measured = ~grow(GAPS, 3 if blur else 0)
    assert np.array_equal(load("out.png")[measured], picture[measured])
    assert load("out.png")[~strays & (COLUMNS > 0) & (COLUMNS < 179)].max() < 135


def test_a_real_picture_agrees_with_its_published_mask(data_root):
    folder = data_root / "borehole/logs"
    found = painted_gaps(files.read_one(folder / "fmi_geotopodiff_y001920.png").values, (0, 0, 4))
    truth = ~files.hole_from(folder / "fmi_geotopodiff_y001920_keepmask.png", found.shape)
    assert found[truth].all()
    assert found[~truth].mean() < 0.002
