from collections.abc import Callable
from typing import Generic, ParamSpec

_Parameters = ParamSpec("_Parameters")


class DeferredHandler(Generic[_Parameters]):
    """Calls a user's handler on a reader thread, and keeps its exceptions for the user's thread."""

    def __init__(self, handler: Callable[_Parameters, object]) -> None:
        self._handler = handler
        self._exception: BaseException | None = None

    def __call__(self, *args: _Parameters.args, **kwargs: _Parameters.kwargs) -> None:
        try:
            self._handler(*args, **kwargs)
        except BaseException as exception:
            self._exception = self._exception or exception

    def raise_exception(self) -> None:
        """Raises the handler's first exception since the last call, if there was one."""
        if self._exception:
            exception, self._exception = self._exception, None
            raise exception
