"""Cloud.from_pointcloud2, on messages that rosbags has serialized and deserialized."""

import numpy as np
import pytest

import anyview
from anyview._points import Points

typesys = pytest.importorskip("rosbags.typesys")

POINT_CLOUD2 = "sensor_msgs/msg/PointCloud2"
DATATYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8", "i8", "u8", "b1"]


@pytest.fixture(scope="module", params=["ROS1_NOETIC", "ROS2_JAZZY"])
def make_message(request):
    store = typesys.get_typestore(typesys.Stores[request.param])
    is_ros1 = request.param.startswith("ROS1")

    def make(records, row_padding=0, is_bigendian=False):
        """`records` is a two-dimensional structured array."""
        stamp = store.types["builtin_interfaces/msg/Time"](1, 2)
        header = store.types["std_msgs/msg/Header"](*([0] if is_ros1 else []), stamp, "lidar")
        field_type = store.types["sensor_msgs/msg/PointField"]
        fields = [
            field_type(name, offset, DATATYPES.index(dtype.base.str[1:]) + 1, 1)
            for name, (dtype, offset) in records.dtype.fields.items()
        ]
        data = b"".join(row.tobytes() + b"\xff" * row_padding for row in records)
        row_step = records.shape[1] * records.itemsize + row_padding
        message = store.types[POINT_CLOUD2](
            *(header, *records.shape, fields, is_bigendian, records.itemsize, row_step),
            *(np.frombuffer(data, np.uint8), False),
        )
        if is_ros1:
            return store.deserialize_ros1(store.serialize_ros1(message, POINT_CLOUD2), POINT_CLOUD2)
        return store.deserialize_cdr(store.serialize_cdr(message, POINT_CLOUD2), POINT_CLOUD2)

    return make


def test_random_layouts_give_their_values(make_message):
    random = np.random.default_rng(1)
    for _ in range(100):
        byte_order = random.choice(["<", ">"])
        names = random.permutation(["x", "y", "z", "signal", "ring", "t"]).tolist()
        formats = [byte_order + code for code in random.choice(DATATYPES, len(names))]
        ends = np.cumsum([np.dtype(code).itemsize + random.integers(4) for code in formats])
        layout = {"names": names, "formats": formats, "offsets": [0, *ends[:-1]]}
        records = np.zeros(random.integers(1, 6, 2), layout | {"itemsize": ends[-1]})
        for name in names:
            records[name] = random.uniform(0, 100, records.shape)
        message = make_message(records, int(random.integers(9)), bool(byte_order == ">"))
        cloud = anyview.Cloud.from_pointcloud2(message, intensity_field="signal")
        assert np.shares_memory(cloud.points, message.data)
        points = Points(cloud)
        for axis, name in enumerate("xyz"):
            assert points.xyz[:, axis].tolist() == records[name].ravel().tolist()
        assert points.intensity == pytest.approx(records["signal"].ravel().astype(float))


def test_empty_message_without_fields_is_empty_cloud(make_message):
    message = make_message(np.zeros((1, 0), [("rgb", "u4")]))
    message.fields, message.point_step = [], 0
    assert Points(anyview.Cloud.from_pointcloud2(message)).xyz.shape == (0, 3)


@pytest.mark.parametrize(
    ("attribute", "value", "expected_message"),
    [("datatype", 12, "z.datatype must be from 1 to 11"), ("offset", 9, r"z.offset \(9\)")],
)
def test_invalid_field_is_named(make_message, attribute, value, expected_message):
    message = make_message(np.zeros((1, 5), [(axis, "f4") for axis in "xyz"]))
    setattr(message.fields[2], attribute, value)
    with pytest.raises(ValueError, match=expected_message):
        anyview.Cloud.from_pointcloud2(message)
