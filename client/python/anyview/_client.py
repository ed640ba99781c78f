import math
import threading
import time
from collections.abc import Iterable, Iterator, Sequence

from anyview._channel import Channel, Credentials, Reply
from anyview._errors import AnyviewError, convert_error_message
from anyview._points import MAX_POINTS_PER_CALL, Cloud, CloudLike, Points, make_vector
from anyview._stream import RecognitionStream
from anyview.v1 import models_pb2, scene_pb2
from anyview.v1.recognizer_pb2 import ClassifyRequest, ClassifyResponse
from anyview.v1.verdict_pb2 import Verdict

_MAX_BATCH_SIZE = 1024
_RETRY_DELAYS_SECONDS = (0.05, 0.2, 0.8)

Result = Verdict | AnyviewError


def _split_into_batches(objects: Iterable[CloudLike]) -> Iterator[list[tuple[CloudLike, Points]]]:
    batch: list[tuple[CloudLike, Points]] = []
    point_count = 0
    for cloud in objects:
        points = Points(cloud)
        point_count += len(points.xyz)
        if batch and (point_count > MAX_POINTS_PER_CALL or len(batch) == _MAX_BATCH_SIZE):
            yield batch
            batch, point_count = [], len(points.xyz)
        batch.append((cloud, points))
    if batch:
        yield batch


def make_region(corners: Sequence[float]) -> scene_pb2.Region:
    if len(corners) == 4:
        corners = (*corners[:2], -math.inf, *corners[2:], math.inf)
    return scene_pb2.Region(min=make_vector(corners[:3]), max=make_vector(corners[3:]))


class Client:
    """The unary calls of a server at HOST:PORT. Thread-safe.

    After a retryable error, a call is retried on up to three new connections. `timeout` limits each
    call with its retries, and each streamed object. `model` is optional if the server has only one.
    """

    def __init__(
        self, address: str, credentials: Credentials | None = None, timeout: float = 60
    ) -> None:
        self._address = address
        self._credentials = credentials or Credentials()
        self._timeout = timeout
        self._lock = threading.Lock()
        self._channel: Channel | None = Channel(address, self._credentials)
        # Intensity is omitted until a model returns MISSING_INTENSITY, which saves a DescribeModel.
        self._intensity_models: set[str] = set()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            if self._channel:
                self._channel.grpc.close()
            self._channel = None

    def classify(self, cloud: CloudLike, model: str = "", version: str = "") -> Verdict:
        [result] = self.classify_many([cloud], model, version)
        if isinstance(result, AnyviewError):
            raise result
        return result

    def classify_many(
        self, objects: Iterable[CloudLike], model: str = "", version: str = ""
    ) -> list[Result]:
        """Returns a verdict or an error for each object. Raises only if an entire call fails."""
        results: list[Result] = []
        for batch in _split_into_batches(objects):
            if len(batch[0][1].xyz) <= MAX_POINTS_PER_CALL:
                results.extend(
                    self._classify_batch([points for _, points in batch], model, version)
                )
                continue
            with RecognitionStream(
                self._address,
                lambda _, result: results.append(result),
                model=model,
                version=version,
                credentials=self._credentials,
                timeout=self._timeout,
            ) as stream:
                stream.send("object", batch[0][0], last=True)
        return results

    def find_objects(
        self,
        sweep: CloudLike,
        model: str = "",
        version: str = "",
        *,
        background: CloudLike | None = None,
        region: Sequence[float] | None = None,
        min_points: int = 0,
        min_size: float = 0,
        max_size: float = 0,
    ) -> scene_pb2.FindObjectsResponse:
        """`region` is xmin, ymin, xmax, ymax, or the same with z. See scene.proto."""
        request_type = scene_pb2.FindObjectsRequest
        request = request_type(
            model=model,
            model_version=version,
            region=None if region is None else make_region(region),
            min_points=min_points,
            min_size=min_size,
            max_size=max_size,
        ).SerializeToString()
        background_points = Points(Cloud(()) if background is None else background)
        request += background_points.serialize_field(
            request_type.BACKGROUND_FIELD_NUMBER, with_intensity=False
        )
        points = Points(sweep)
        while True:
            with_intensity = model in self._intensity_models
            full_request = request + points.serialize_field(
                request_type.SWEEP_FIELD_NUMBER, with_intensity
            )
            try:
                return self._call_with_retries(
                    "Recognizer/FindObjects", full_request, scene_pb2.FindObjectsResponse
                )
            except AnyviewError as error:
                if with_intensity or error.reason != "MISSING_INTENSITY":
                    raise
                self._intensity_models.add(model)

    def models(self) -> list[models_pb2.ModelInfo]:
        return list(
            self._call_with_retries("Models/ListModels", b"", models_pb2.ListModelsResponse).models
        )

    def describe(self, model: str = "") -> models_pb2.ModelInfo:
        request = models_pb2.DescribeModelRequest(name=model).SerializeToString()
        return self._call_with_retries(
            "Models/DescribeModel", request, models_pb2.DescribeModelResponse
        ).model

    def _classify_batch(self, objects: list[Points], model: str, version: str) -> list[Result]:
        with_intensity = model in self._intensity_models
        parts = [ClassifyRequest(model=model, model_version=version).SerializeToString()]
        field = ClassifyRequest.OBJECTS_FIELD_NUMBER
        parts += (points.serialize_field(field, with_intensity) for points in objects)
        reply = self._call_with_retries("Recognizer/Classify", b"".join(parts), ClassifyResponse)
        results: list[Result] = [
            result.verdict if result.HasField("verdict") else convert_error_message(result.error)
            for result in reply.results
        ]
        if not with_intensity and any(
            isinstance(result, AnyviewError) and result.reason == "MISSING_INTENSITY"
            for result in results
        ):
            self._intensity_models.add(model)
            return self._classify_batch(objects, model, version)
        return results

    def _call_with_retries(self, method: str, request: bytes, reply_type: type[Reply]) -> Reply:
        deadline = time.monotonic() + self._timeout
        retry_delays = list(_RETRY_DELAYS_SECONDS)
        while True:
            with self._lock:
                channel = self._channel = self._channel or Channel(self._address, self._credentials)
            try:
                return channel.call_unary(method, request, reply_type, deadline - time.monotonic())
            except AnyviewError as error:
                # A new channel also rereads the token file.
                if error.retryable or error.reason == "UNAUTHENTICATED":
                    with self._lock:
                        if self._channel is channel:
                            self._channel = None
                if not (error.retryable and retry_delays):
                    raise
            time.sleep(max(0, min(retry_delays.pop(0), deadline - time.monotonic())))
