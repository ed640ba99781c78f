"""A ROS 2 node that tracks the objects on `points`, and publishes each event on `events` as JSON.

usage: ros2_node.py --ros-args -r points:=/ouster/points -p site:=gate.json
"""

import rclpy
from google.protobuf.json_format import MessageToJson
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

import anyview

rclpy.init()
node = rclpy.create_node("anyview")
site_path = node.declare_parameter("site", "site.json").value
tracker = anyview.Tracker(anyview.Model.builtin(), site_path)
publisher = node.create_publisher(String, "events", 100)


def handle_sweep(message: PointCloud2) -> None:
    timestamp = message.header.stamp.sec + message.header.stamp.nanosec * 1e-9
    try:
        update = tracker.update(timestamp, anyview.Cloud.from_pointcloud2(message))
    except (anyview.AnyviewError, ValueError) as error:
        node.get_logger().warning(f"skipped a sweep: {error}")
        return
    for event in update.events:
        publisher.publish(String(data=MessageToJson(event, preserving_proto_field_name=True)))


node.create_subscription(PointCloud2, "points", handle_sweep, qos_profile_sensor_data)
rclpy.spin(node)
