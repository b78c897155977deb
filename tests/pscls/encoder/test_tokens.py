import numpy as np
import pytest

from pscls.encoder.tokens import windows


@pytest.mark.parametrize(("size", "overlap"), [(400, 24), (768, 64), (20, 6)])
def test_windows_keep_every_residue_once_and_away_from_a_cut(size, overlap):
    for residues in [*range(10, 3 * size), 34_350, 100_000]:
        positions = np.arange(residues + 2)
        parts = windows(len(positions), size, overlap)
        kept = np.concatenate([positions[part.read][part.kept] for part in parts])
        assert np.array_equal(kept, positions[1:-1])
        assert max(len(positions[part.read]) for part in parts) <= size
        assert all(part.kept.start == overlap // 2 for part in parts[1:])
        assert (len(parts) == 1) == (len(positions) <= size)
