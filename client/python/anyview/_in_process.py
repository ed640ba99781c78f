"""Models and trackers that run in this process, on the C++ library in anyview._native."""

import importlib.util
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn

from anyview._channel import Reply
from anyview._client import make_region
from anyview._errors import AnyviewError, convert_error_message
from anyview._points import CloudLike, NativeCloud, Points
from anyview._site import SiteLike, convert_site
from anyview.v1.models_pb2 import ModelInfo
from anyview.v1.scene_pb2 import FindObjectsRequest, FindObjectsResponse
from anyview.v1.track_pb2 import TrackUpdate
from anyview.v1.verdict_pb2 import Error, Verdict

if TYPE_CHECKING:
    from anyview import _native


def raise_error(code: int, reason: str, message: bytes) -> NoReturn:
    """Called by anyview._native. As in the client, the code's name replaces a missing reason."""
    status_code = convert_error_message(Error(code=code)).code
    text = message.decode(errors="backslashreplace")
    raise AnyviewError(status_code, reason or status_code.name, text)


def _parse_message(message_type: type[Reply], serialized: bytes) -> Reply:
    message: Reply = message_type.FromString(serialized)
    return message


def _import_model_type() -> type["_native.Model"]:
    """Imports anyview._native on first use, so that the client works without it."""
    if importlib.util.find_spec("anyview._native") is None:
        raise ImportError(
            "anyview.Model and anyview.Tracker need the module anyview._native, but only the client"
            " is installed. Run `pip install .` in the root of the anyview repository instead of in"
            " client/python; docs/python.md lists the build's dependencies."
        )
    from anyview._native import Model

    return Model


class Model:
    """A model in this process, from `load` or `builtin`. Immutable and thread-safe.

    Its methods release the GIL, and return and raise the same as those of `Client`.
    """

    def __init__(self, native_model: "_native.Model") -> None:
        self._native_model = native_model
        self._needs_intensity = self.describe().needs_intensity

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        """Reads a NAME.anyview file. Raises AnyviewError if it is unreadable or damaged."""
        return cls(_import_model_type().load(os.fsencode(path)))

    @classmethod
    def builtin(cls) -> "Model":
        """Returns `road`, the model that is compiled into the library."""
        return cls(_import_model_type().load_built_in())

    def describe(self) -> ModelInfo:
        return _parse_message(ModelInfo, self._native_model.describe())

    def classify(self, cloud: CloudLike) -> Verdict:
        """Returns the verdict on one segmented object."""
        return _parse_message(Verdict, self._native_model.classify(self._convert_cloud(cloud)))

    def find_objects(
        self,
        sweep: CloudLike,
        *,
        background: CloudLike | None = None,
        region: Sequence[float] | None = None,
        min_points: int = 0,
        min_size: float = 0,
        max_size: float = 0,
    ) -> FindObjectsResponse:
        """`region` is xmin, ymin, xmax, ymax, or the same with z. See scene.proto."""
        request = FindObjectsRequest(
            region=None if region is None else make_region(region),
            min_points=min_points,
            min_size=min_size,
            max_size=max_size,
        )
        response = self._native_model.find_objects(
            self._convert_cloud(sweep),
            None if background is None else Points(background).get_native_cloud(False),
            request.SerializeToString(),
        )
        return _parse_message(FindObjectsResponse, response)

    def _convert_cloud(self, cloud: CloudLike) -> NativeCloud:
        return Points(cloud).get_native_cloud(self._needs_intensity)


class Tracker:
    """Tracks the objects of one site in this process, and counts them at its lines and zones.

    `model` defaults to the built-in one. `site` is a Site, its JSON form as a dict, or the path of
    a site file. `checkpoint` resumes a tracker with the same site. Calls release the GIL;
    those from several threads run one at a time.
    """

    def __init__(
        self, model: Model | None = None, site: SiteLike = None, *, checkpoint: bytes = b""
    ) -> None:
        self._model = model or Model.builtin()
        self._native_tracker = self._model._native_model.create_tracker(
            convert_site(site).SerializeToString(), bytes(checkpoint)
        )

    def update(self, timestamp: float, cloud: CloudLike, *more_clouds: CloudLike) -> TrackUpdate:
        """Processes the sweep at `timestamp` seconds, whose chunks are sectors or sensors.

        After an AnyviewError the state is unchanged, and the next sweep continues the site.
        """
        chunks = [self._model._convert_cloud(chunk) for chunk in (cloud, *more_clouds)]
        return _parse_message(TrackUpdate, self._native_tracker.update(timestamp, chunks))

    def save_checkpoint(self) -> bytes:
        """Returns the whole state. A tracker that resumes from it gives the same later results."""
        return self._native_tracker.save_checkpoint()
