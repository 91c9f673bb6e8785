import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

from inpaintkit_plugins.patches.quilt.multigrid import LANES, WAYS, Cells, Membrane


@pytest.mark.parametrize(("share", "blob"), [(1, 1), (0.7, 1), (0.6, 9), (0.1, 3)])
def test_the_membrane_comes_to_the_direct_solution(share, blob):
    rng = np.random.default_rng(blob)
    mask = np.kron(rng.random((61, 83)) < share, np.ones((blob, blob), bool))[:61, :83].copy()
    cells = Cells(mask)
    count, inside = len(cells.places), np.pad(mask, 1).ravel()
    beside = cells.places + (WAYS[:4] @ [cells.width, 1])[:, None]
    ties = np.float32(rng.uniform(0.1, 1, beside.shape) * inside[cells.places] * inside.take(beside, mode="clip"))
    held = np.float32([np.zeros(count), 0.002 * inside[cells.places]])
    forces = np.float32(rng.normal(size=(LANES, count)) * inside[cells.places])

    way, cell = np.nonzero(ties)
    links = sparse.csr_array((ties[way, cell], (cell, cells.places.searchsorted(beside[way, cell]))), (count, count))
    links = (links + links.T).astype(float)
    direct = spsolve(sparse.diags_array(links.sum(1) + 0.002).tocsr() - links, forces.T.astype(float)).T
    assert abs(Membrane(cells, ties, held).solve(forces, 40) - direct).max() < 0.01 * abs(direct).max()
