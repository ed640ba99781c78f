import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anyview._compact import encode_compact_points
from anyview._pointcloud2 import view_records
from anyview.v1 import geometry_pb2, points_pb2

_Array = NDArray[Any]
# For anyview._native: N x 3 coordinates, N intensities, and a serialized Points without points.
NativeCloud = tuple[_Array, _Array | None, bytes]


@dataclass(frozen=True)
class Pose:
    """The sensor-to-world transform, as in ROS tf. `orientation` is a quaternion: x, y, z, w."""

    position: Sequence[float] = (0, 0, 0)
    orientation: Sequence[float] = (0, 0, 0, 1)


@dataclass(frozen=True)
class Cloud:
    """Points in metres, each of which lies at pose * (point + origin), where z is up.

    `points` has rows of x, y, z or of x, y, z, intensity, or is a structured array with fields of
    those names. An organized cloud, such as 128 x 2048 x 3, is read in row-major order.
    """

    points: ArrayLike
    intensity: ArrayLike | None = None
    origin: Sequence[float] | None = None
    pose: Pose | None = None

    @classmethod
    def from_pointcloud2(
        cls, message: Any, *, intensity_field: str = "intensity", pose: Pose | None = None
    ) -> "Cloud":
        """Wraps a ROS 1 or ROS 2 PointCloud2 without copying. Its points keep their indices.

        `message` is any object with that message's attributes, as from rclpy, rospy or rosbags.
        The intensity is `intensity_field`, if the message has it. Raises ValueError if the layout
        is inconsistent.
        """
        return cls(view_records(message, intensity_field), pose=pose)


CloudLike = Cloud | ArrayLike

# At 32 bytes per point, half of the server's default message limit.
MAX_POINTS_PER_CALL = 1 << 20


def make_vector(values: Sequence[float]) -> geometry_pb2.Vector3:
    x, y, z = values
    return geometry_pb2.Vector3(x=x, y=y, z=z)


def _make_length_prefix(field: int, size: int) -> bytes:
    """Returns the tag and length of an embedded message. Protobuf would copy the points."""
    prefix = bytearray([field << 3 | 2])
    while size > 127:
        prefix.append(size & 127 | 128)
        size >>= 7
    prefix.append(size)
    return bytes(prefix)


@functools.cache
def _serialize_layout(size: int, with_intensity: bool) -> bytes:
    scalar_type = points_pb2.FIELD_TYPE_FLOAT32 if size == 4 else points_pb2.FIELD_TYPE_FLOAT64
    x, y, z, fourth = (points_pb2.Field(offset=i * size, type=scalar_type) for i in range(4))
    layout: bytes = points_pb2.RawPoints(
        stride=(3 + with_intensity) * size,
        x=x,
        y=y,
        z=z,
        intensity=fourth if with_intensity else None,
    ).SerializeToString()
    return layout


def _extract_columns(cloud: Cloud) -> tuple[_Array, _Array | None]:
    points = np.asarray(cloud.points)
    intensity = None
    if names := points.dtype.names:
        intensity = points["intensity"] if "intensity" in names else None
        points = np.stack([points[axis] for axis in "xyz"], axis=-1)
    elif points.size == 0:
        points = points.reshape(0, 3)
    elif points.ndim < 2 or points.shape[-1] not in (3, 4):
        raise ValueError(f"points must have 3 or 4 columns, got shape {points.shape}")
    elif points.shape[-1] == 4:
        points, intensity = points[..., :3], points[..., 3]
    # float64 is preserved: float32 cannot represent map coordinates to the centimetre.
    is_float = points.dtype.kind == "f" and points.dtype.itemsize <= 4
    points = points.reshape(-1, 3).astype("<f4" if is_float else "<f8", copy=False)
    if cloud.intensity is not None:
        intensity = np.asarray(cloud.intensity)
    if intensity is None:
        return points, None
    if intensity.size != len(points):
        raise ValueError(f"got {len(points)} points but {intensity.size} intensities")
    return points, intensity.reshape(-1).astype(points.dtype, copy=False)


class Points:
    """A validated cloud, ready for serialization."""

    def __init__(self, cloud_like: CloudLike) -> None:
        cloud = cloud_like if isinstance(cloud_like, Cloud) else Cloud(cloud_like)
        self.xyz, self.intensity = _extract_columns(cloud)
        self._serialized_transform = b""
        if cloud.origin is not None:
            self._serialized_transform += points_pb2.Points(
                origin=make_vector(cloud.origin)
            ).SerializeToString()
        if cloud.pose is not None:
            x, y, z, w = cloud.pose.orientation
            orientation = geometry_pb2.Quaternion(x=x, y=y, z=z, w=w)
            pose = geometry_pb2.Pose(
                position=make_vector(cloud.pose.position), orientation=orientation
            )
            self._serialized_transform += points_pb2.Points(pose=pose).SerializeToString()

    def get_native_cloud(self, with_intensity: bool) -> NativeCloud:
        return self.xyz, self.intensity if with_intensity else None, self._serialized_transform

    def serialize_field(self, field: int, with_intensity: bool, rows: slice = slice(None)) -> bytes:
        """Serializes a Points message as `field` of another. Concatenation merges messages."""
        table = self.xyz[rows]
        if with_intensity and self.intensity is not None:
            table = np.column_stack([table, self.intensity[rows]])
        header = _serialize_layout(table.itemsize, table.shape[1] == 4)
        header += _make_length_prefix(points_pb2.RawPoints.DATA_FIELD_NUMBER, table.nbytes)
        raw = _make_length_prefix(points_pb2.Points.RAW_FIELD_NUMBER, len(header) + table.nbytes)
        header = self._serialized_transform + raw + header
        return _make_length_prefix(field, len(header) + table.nbytes) + header + table.tobytes()

    def serialize_compact_field(self, field: int, with_intensity: bool, rows: slice) -> bytes:
        """As serialize_field, but within 1 cm, unless a coordinate is beyond 10 km."""
        if (compact := encode_compact_points(self.xyz[rows])) is None:
            return self.serialize_field(field, with_intensity, rows)
        message: bytes = points_pb2.Points(compact=compact).SerializeToString()
        message += self._serialized_transform
        if with_intensity and self.intensity is not None:
            intensity = self.intensity[rows].astype("<f4").tobytes()
            number = points_pb2.Points.INTENSITY_FIELD_NUMBER
            message += _make_length_prefix(number, len(intensity)) + intensity
        return _make_length_prefix(field, len(message)) + message
