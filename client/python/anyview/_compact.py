"""The lossy encoding of points that points.proto specifies as CompactPoints."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from anyview.v1.points_pb2 import CompactPoints

_STEPS_PER_METER = 100
_MAX_COORDINATE = 1e4
_WIDE_CODE = 15  # The width code of a block of 32-bit values.
# For each width code, which bytes of a 16-byte row are used. A wide block fills two rows.
_BYTE_MASKS = np.arange(16) < np.array([*range(_WIDE_CODE), 16])[:, None]
_BLOCKS_PER_BATCH = 4096  # Keeps the temporary arrays in the cache.


def _compute_elevation_groups(columns: NDArray[Any]) -> NDArray[np.uint8]:
    """A group has about one beam's returns, which are close. Group 0 holds the no-returns."""
    x, y, z = columns
    norm = np.abs(z) + np.sqrt(x * x + y * y)
    groups: NDArray[np.uint8] = (128.5 + 127 * z / (norm + 1e-9)).astype(np.uint8)
    groups *= norm > 0
    return groups


def _pack_blocks(differences: NDArray[np.int32]) -> tuple[NDArray[np.uint8], bytes]:
    """Returns the width codes and the data of a multiple of 8 differences."""
    values = ((differences << 1) ^ (differences >> 31)).reshape(-1, 8)
    # Each half of a block is one 64-bit word of four 16-bit lanes.
    words = np.minimum(values, 0xFFFF).astype("<u2").view("<u8").T.copy()
    used_bits = words[0] | words[1]
    used_bits |= used_bits >> 32
    used_bits |= used_bits >> 16
    bit_counts = np.frexp(used_bits.astype(np.uint16).astype(np.float32))[1]
    codes = np.minimum(bit_counts, _WIDE_CODE).astype(np.uint8)

    width = codes.astype(np.uint64)
    even_lanes = 0x0000FFFF0000FFFF
    words = (words & even_lanes) | (words >> 16 & even_lanes) << width
    low, high = (words & 0xFFFFFFFF) | (words >> 32) << (2 * width)
    rows = np.empty((len(values), 2), "<u8")
    rows[:, 0] = low | high << (4 * width)
    rows[:, 1] = high >> 1 >> (63 - 4 * width)
    row_codes = codes
    if (is_wide := codes == _WIDE_CODE).any():
        rows, row_codes = rows.repeat(1 + is_wide, axis=0), codes.repeat(1 + is_wide)
        rows.view("<u4")[row_codes == _WIDE_CODE] = values[is_wide].reshape(-1, 4)
    mask = _BYTE_MASKS.take(row_codes, axis=0).ravel()
    return codes, rows.view(np.uint8).ravel().compress(mask).tobytes()


def _pack_differences(values: NDArray[np.int32]) -> tuple[bytes, bytes]:
    """Returns the `widths` and the `data` of values[1:], whose size is a multiple of 8."""
    step = 8 * _BLOCKS_PER_BATCH
    batches = [
        _pack_blocks(np.diff(values[first : first + step + 1]))
        for first in range(0, len(values) - 1, step)
    ]
    codes = np.concatenate([batch_codes for batch_codes, _ in batches])
    codes = np.pad(codes, (0, len(codes) % 2))
    return (codes[0::2] | codes[1::2] << 4).tobytes(), b"".join(data for _, data in batches)


def encode_compact_points(xyz: NDArray[Any]) -> CompactPoints | None:
    """Returns None if `xyz` is empty, or if a return has a coordinate beyond 10 km."""
    count = len(xyz)
    columns = np.array(xyz.T, order="C")
    if not (is_finite := np.isfinite(columns).all(axis=0)).all():
        columns[:, ~is_finite] = 0
    if count == 0 or max(columns.max(), -columns.min()) > _MAX_COORDINATE:
        return None
    groups = _compute_elevation_groups(columns)
    columns = columns.take(np.argsort(groups, kind="stable"), axis=1)
    columns *= _STEPS_PER_METER
    values = np.zeros(1 + 4 * (count + count % 2), np.int32)  # The first has the predecessor 0.
    values[1 : 1 + count] = groups
    values[1 + count : 1 + 4 * count] = np.rint(columns, out=columns).ravel()
    widths, data = _pack_differences(values)
    return CompactPoints(count=count, widths=widths, data=data)
