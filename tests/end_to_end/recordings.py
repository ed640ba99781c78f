"""Writes recordings with rosbags. As a program, it writes the fuzzers' seeds to a directory."""

import struct
import sys
import tempfile
import zlib
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

import lz4.frame
import numpy as np
import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from ruamel.yaml import YAML

STORE = get_typestore(Stores.ROS2_JAZZY)
ROS1_STORE = get_typestore(Stores.ROS1_NOETIC)
ROS1_STORE.register(
    get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
)
CLOUD_TYPE = "sensor_msgs/msg/PointCloud2"
EPOCH = 1_700_000_000  # The times below are in seconds from this.
MCAP_MAGIC = b"\x89MCAP0\r\n"
DATATYPES = {"i1": 1, "u1": 2, "i2": 3, "u2": 4, "i4": 5, "u4": 6, "f4": 7, "f8": 8}


class Record(NamedTuple):
    topic: str
    type: str
    log_time: int  # In nanoseconds.
    data: bytes  # CDR.


def make_message(name, *fields):
    return STORE.types[name.replace("/", "/msg/")](*fields)


def convert_to_nanoseconds(time):
    return EPOCH * 10**9 + round(time * 1e9)


def make_header(time, frame):
    stamp = make_message("builtin_interfaces/Time", *divmod(convert_to_nanoseconds(time), 10**9))
    return make_message("std_msgs/Header", stamp, frame)


def make_record(topic, time, message, *, little_endian=True):
    data = STORE.serialize_cdr(message, message.__msgtype__, little_endian=little_endian)
    return Record(topic, message.__msgtype__, convert_to_nanoseconds(time), bytes(data))


def make_cloud(time, points, topic="/points", frame="lidar", little_endian=True, **overrides):
    """`points` is a structured array of one or two dimensions, or has rows of x, y and z."""
    points = np.asarray(points)
    if not points.dtype.names:
        points = np.rec.fromarrays(points.T.astype("<f4"), names="x,y,z")
    points = np.atleast_2d(points)
    fields = [
        make_message("sensor_msgs/PointField", name, offset, DATATYPES[dtype.str[1:]], 1)
        for name, (dtype, offset) in points.dtype.fields.items()
    ]
    values = {
        "header": make_header(time, frame),
        "height": points.shape[0],
        "width": points.shape[1],
        "fields": fields,
        "is_bigendian": points.dtype[0].byteorder == ">",
        "point_step": points.itemsize,
        "row_step": points.itemsize * points.shape[1],
        "data": np.frombuffer(points.tobytes(), np.uint8),
        "is_dense": False,
    }
    message = STORE.types[CLOUD_TYPE](**values | overrides)
    return make_record(topic, time, message, little_endian=little_endian)


def make_pose(type_name, vector_type_name, x=0.0, y=0.0, z=0.0, yaw=0.0):
    rotation = make_message("geometry_msgs/Quaternion", 0, 0, np.sin(yaw / 2), np.cos(yaw / 2))
    return make_message(type_name, make_message(vector_type_name, x, y, z), rotation)


def make_transform(time, parent, child, topic="/tf", **pose):
    transform = make_pose("geometry_msgs/Transform", "geometry_msgs/Vector3", **pose)
    header = make_header(time, parent)
    stamped = make_message("geometry_msgs/TransformStamped", header, child, transform)
    return make_record(topic, time, make_message("tf2_msgs/TFMessage", [stamped]))


def make_odometry(time, parent, child, topic="/odom", **pose):
    """If `child` is None, the message is a PoseStamped."""
    header = make_header(time, parent)
    pose = make_pose("geometry_msgs/Pose", "geometry_msgs/Point", **pose)
    if child is None:
        return make_record(topic, time, make_message("geometry_msgs/PoseStamped", header, pose))
    zero = make_message("geometry_msgs/Vector3", 0, 0, 0)
    twist = make_message("geometry_msgs/Twist", zero, zero)
    message = make_message(
        "nav_msgs/Odometry",
        header,
        child,
        make_message("geometry_msgs/PoseWithCovariance", pose, np.zeros(36)),
        make_message("geometry_msgs/TwistWithCovariance", twist, np.zeros(36)),
    )
    return make_record(topic, time, message)


def read_records(path):
    with AnyReader([path], default_typestore=STORE) as reader:
        return [Record(c.topic, c.msgtype, t, bytes(data)) for c, t, data in reader.messages()]


def decode_points(message):
    """Returns the x, y and z of a deserialized PointCloud2 with float32 fields, as three rows."""
    offsets = {field.name: field.offset for field in message.fields}
    shape, strides = (message.width * message.height,), (message.point_step,)
    return np.stack([np.ndarray(shape, "<f4", message.data, offsets[n], strides) for n in "xyz"])


def write_messages(writer, records, store, convert, **unknown_definition):
    connections = {}
    with writer:
        for topic, type_name, log_time, data in records:
            is_known = type_name in STORE.types
            if topic not in connections:
                definition = {"typestore": store} if is_known else unknown_definition
                connections[topic] = writer.add_connection(topic, type_name, **definition)
            writer.write(
                connections[topic], log_time, convert(data, type_name) if is_known else data
            )


def write_ros1_bag(path, records, compression=None, chunk_size=2**20):
    path = path.with_suffix(".bag")
    writer = rosbag1.Writer(path)
    writer.chunk_threshold = chunk_size
    if compression:
        writer.set_compression(writer.CompressionFormat[compression])
    write_messages(writer, records, ROS1_STORE, STORE.cdr_to_ros1, msgdef="", md5sum="0")
    return path


def write_ros2_bag(path, records, storage="MCAP", mode="NONE"):
    writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    writer.set_compression(rosbag2.CompressionMode[mode], rosbag2.CompressionFormat.ZSTD)
    write_messages(writer, records, STORE, lambda data, _: data, msgdef="", rihs01="0")
    return path


def write_split_bag(path, records, part_count=12, **options):
    """rosbags writes one file for each bag, so this joins the files and metadata of several."""
    yaml, parts = YAML(typ="safe"), []
    with tempfile.TemporaryDirectory(dir=path.parent) as directory:
        path.mkdir()
        for index, rows in enumerate(np.array_split(range(len(records)), part_count)):
            part = Path(directory, f"{path.name}_{index}")
            write_ros2_bag(part, [records[row] for row in rows], **options)
            parts.append(yaml.load(part / "metadata.yaml")["rosbag2_bagfile_information"])
            (name,) = parts[-1]["relative_file_paths"]
            (part / name).rename(path / name)
    lists = ("relative_file_paths", "files", "topics_with_message_count")
    joined = parts[0] | {key: [item for part in parts for item in part[key]] for key in lists}
    yaml.dump({"rosbag2_bagfile_information": joined}, path / "metadata.yaml")
    return path


def pack_sized(data):
    data = data.encode() if isinstance(data, str) else data
    return struct.pack("<I", len(data)) + data


def pack_mcap_record(opcode, *parts):
    return b"".join([struct.pack("<BQ", opcode, sum(map(len, parts))), *parts])


def pack_mcap_chunk(content, times, compression):
    compress = {"": bytes, "lz4": lz4.frame.compress, "zstd": zstandard.compress}[compression]
    stored = compress(content)
    header = struct.pack("<QQQI", min(times), max(times), len(content), zlib.crc32(content))
    size = struct.pack("<Q", len(stored))
    return pack_mcap_record(6, header, pack_sized(compression), size, stored)


def write_mcap(path, records, compression="", chunk_size=2**20, indexed=False, encoding="cdr"):
    """Writes what rosbags cannot: lz4, no summary, ROS 1 messages, and no chunks if the size is 0.

    `indexed` adds the message indexes after each chunk.
    """
    path, is_ros1 = path.with_suffix(".mcap"), encoding == "ros1"
    ids, content, entries = {}, bytearray(), defaultdict(list)
    with path.open("wb") as file:

        def flush():
            times = [time for pairs in entries.values() for time, _ in pairs]
            file.write(pack_mcap_chunk(content, times, compression) if chunk_size else content)
            for channel, pairs in entries.items() if indexed else ():
                packed_pairs = pack_sized(np.array(pairs, "<u8").tobytes())
                file.write(pack_mcap_record(7, struct.pack("<H", channel), packed_pairs))
            content.clear()
            entries.clear()

        profile = pack_sized("ros1" if is_ros1 else "ros2")
        file.write(MCAP_MAGIC + pack_mcap_record(1, profile, pack_sized("")))
        for topic, type_name, log_time, data in records:
            if topic not in ids:
                channel = struct.pack("<H", ids.setdefault(topic, len(ids) + 1))
                schema = (type_name.replace("/msg/", "/"), "ros1msg", "")
                schema = schema if is_ros1 else (type_name, "ros2msg", "")
                content += pack_mcap_record(3, channel, *map(pack_sized, schema))
                content += pack_mcap_record(4, channel * 2, *map(pack_sized, (topic, encoding, "")))
            entries[ids[topic]].append((log_time, len(content)))
            header = struct.pack("<HIQQ", ids[topic], 0, log_time, log_time)
            payload = STORE.cdr_to_ros1(data, type_name) if is_ros1 else data
            content += pack_mcap_record(5, header, payload)
            if len(content) > chunk_size:
                flush()
        if content:
            flush()
        file.write(pack_mcap_record(15, bytes(4)) + pack_mcap_record(2, bytes(20)) + MCAP_MAGIC)
    return path


# Each takes a path without an extension and the records, and returns the recording's path.
WRITERS = {
    "mcap": write_ros2_bag,
    "mcap-zstd": partial(write_ros2_bag, mode="STORAGE"),
    "mcap-zstd-file": partial(write_ros2_bag, mode="FILE"),
    "mcap-zstd-message": partial(write_ros2_bag, mode="MESSAGE"),
    "mcap-split": partial(write_split_bag, mode="STORAGE"),
    "mcap-lz4": partial(write_mcap, compression="lz4", indexed=True),
    "mcap-unindexed": partial(write_mcap, compression="zstd"),
    "mcap-unchunked": partial(write_mcap, chunk_size=0),
    "mcap-ros1": partial(write_mcap, encoding="ros1"),
    "sqlite": partial(write_ros2_bag, storage="SQLITE3"),
    "sqlite-zstd-file": partial(write_ros2_bag, storage="SQLITE3", mode="FILE"),
    "sqlite-zstd-message": partial(write_ros2_bag, storage="SQLITE3", mode="MESSAGE"),
    "sqlite-split": partial(write_split_bag, storage="SQLITE3"),
    "sqlite-split-zstd-file": partial(write_split_bag, storage="SQLITE3", mode="FILE"),
    "ros1": write_ros1_bag,
    "ros1-lz4": partial(write_ros1_bag, compression="LZ4"),
    "ros1-bz2": partial(write_ros1_bag, compression="BZ2"),
}


def write_fuzzer_seeds(corpus):
    records = [make_transform(0, "base", "lidar", "/tf_static", z=1.0)]
    for time in (0, 1, 7):
        records += [
            make_transform(time, "odom", "base", x=time, yaw=time),
            make_cloud(time + 0.5, np.eye(3)),
        ]
    records.append(make_odometry(7, "odom", "base"))
    for name in ("recording", "ros_message"):
        (corpus / name).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as directory:
        for name, write in WRITERS.items():
            if "split" not in name:
                path = write(Path(directory, name), records)
                path = next(path.glob(f"{name}.*")) if path.is_dir() else path
                (corpus / "recording" / name).write_bytes(path.read_bytes())
    for index, record in enumerate([*records, make_cloud(0, np.eye(3), little_endian=False)]):
        (corpus / f"ros_message/cdr-{index}").write_bytes(record.data)
        if record.data[1] == 1:
            converted = STORE.cdr_to_ros1(record.data, record.type)
            (corpus / f"ros_message/ros1-{index}").write_bytes(converted)


if __name__ == "__main__":
    write_fuzzer_seeds(Path(sys.argv[1]))
