"""ROS PointCloud2 messages as NumPy structured arrays, with no ROS dependency."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# NumPy's codes for the values of PointField.datatype. Only recent ROS 2 releases have 9 to 11.
_FIELD_TYPES = dict(
    enumerate(("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8", "i8", "u8", "b1"), start=1)
)


def _get_field_type(field: Any, message: Any) -> np.dtype[Any]:
    if field.datatype not in _FIELD_TYPES:
        raise ValueError(
            f"{field.name}.datatype must be from 1 to {len(_FIELD_TYPES)}, got {field.datatype}"
        )
    field_type = np.dtype((">" if message.is_bigendian else "<") + _FIELD_TYPES[field.datatype])
    if field.offset + field_type.itemsize > message.point_step:
        raise ValueError(
            f"{field.name}.offset ({field.offset}) + its size ({field_type.itemsize})"
            f" must be <= point_step ({message.point_step})"
        )
    return field_type


def _make_record_type(message: Any, intensity_field: str) -> np.dtype[Any]:
    fields = {field.name: field for field in message.fields}
    if not fields.keys() >= {"x", "y", "z"}:
        raise ValueError(f"fields must include x, y and z, got {list(fields)}")
    selected = {axis: fields[axis] for axis in "xyz"}
    if intensity_field in fields:
        selected["intensity"] = fields[intensity_field]
    return np.dtype(
        {
            "names": list(selected),
            "formats": [_get_field_type(field, message) for field in selected.values()],
            "offsets": [field.offset for field in selected.values()],
            "itemsize": message.point_step,
        }
    )


def view_records(message: Any, intensity_field: str) -> NDArray[Any]:
    """Returns a height x width view of `message.data`, with x, y, z and perhaps intensity."""
    data = np.frombuffer(message.data, np.uint8)
    # A message without points may be default-constructed, and so have no fields either.
    if data.size == 0 and message.width * message.height == 0:
        return np.empty((0, 0), [(axis, "<f4") for axis in "xyz"])
    record_type = _make_record_type(message, intensity_field)
    row_size = message.width * message.point_step
    row_step = message.row_step or row_size
    if row_step < row_size:
        raise ValueError(f"row_step ({row_step}) must be >= width * point_step ({row_size})")
    if data.size != message.height * row_step:
        raise ValueError(
            f"data must have height * row_step ({message.height} * {row_step}) bytes,"
            f" got {data.size}"
        )
    shape, strides = (message.height, message.width), (row_step, message.point_step)
    return np.ndarray(shape, record_type, data, strides=strides)
