"""Finding panoramas that are copies of one another, even resized, recompressed or turned."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from shared.records.images import open_thumbnail

_ROWS, _COLUMNS = 16, 64
_NEIGHBOURS = 8
# Of the best correlation over all yaws. Different real rooms stay far below it.
_SAME = 0.98


def spectrum(path: Path) -> np.ndarray:
    """(3 × rows, frequencies) along each row, of unit norm. A yaw changes only its phases."""
    small = open_thumbnail(path, 4 * _COLUMNS).resize((_COLUMNS, _ROWS), Image.Resampling.LANCZOS)
    # Each row's mean is what all rooms share: a bright ceiling and a dark floor. The finest detail aliases.
    rows = np.fft.rfft(np.asarray(small, np.float32).transpose(2, 0, 1).reshape(-1, _COLUMNS))[:, 1 : _COLUMNS // 4 + 1]
    return (rows / (np.linalg.norm(rows) + 1e-6)).astype(np.complex64)


def first_copies(spectra: list[np.ndarray]) -> list[int]:
    """For each panorama, the first that is the same picture: most often itself."""
    firsts = list(range(len(spectra)))
    if len(spectra) < 2:
        return firsts
    # Magnitudes propose the candidates, and the correlation at the best yaw decides.
    keys = np.stack([np.abs(rows[:, :4]).reshape(3, 8, -1, 4).mean((0, 2)).ravel() for rows in spectra])
    _, neighbours = KDTree(keys).query(keys, min(_NEIGHBOURS, len(keys)), eps=1, workers=-1)
    for row, candidates in enumerate(neighbours):
        for other in sorted(candidates[candidates != row]):
            products = np.pad((spectra[row] * spectra[other].conj()).sum(0), (1, 0))
            if np.fft.fft(products, 512).real.max() > _SAME:
                later, earlier = max(row, other), min(row, other)
                firsts[later] = min(firsts[later], earlier)
    for row, first in enumerate(firsts):
        firsts[row] = firsts[first]
    return firsts
