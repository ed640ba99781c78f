"""anyview for Python, on a server or in process: NumPy arrays in, verdicts and tracks out."""

from anyview._channel import Credentials
from anyview._client import Client
from anyview._errors import AnyviewError
from anyview._in_process import Model, Tracker
from anyview._points import Cloud, Pose
from anyview._stream import RecognitionStream
from anyview._track_router import TrackReply
from anyview._track_stream import TrackStream
from anyview.v1.models_pb2 import ModelInfo
from anyview.v1.scene_pb2 import FindObjectsResponse as Findings
from anyview.v1.track_pb2 import SensorStatus, Site, Track, TrackEvent, TrackUpdate
from anyview.v1.verdict_pb2 import Verdict

__all__ = [
    "AnyviewError",
    "Client",
    "Cloud",
    "Credentials",
    "Findings",
    "Model",
    "ModelInfo",
    "Pose",
    "RecognitionStream",
    "SensorStatus",
    "Site",
    "Track",
    "TrackEvent",
    "TrackReply",
    "TrackStream",
    "TrackUpdate",
    "Tracker",
    "Verdict",
]
