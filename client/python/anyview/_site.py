import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import json_format

from anyview._errors import AnyviewError
from anyview.v1.track_pb2 import Site

# A Site, the path of a site file, or that file's parsed contents. None has no lines or zones.
SiteLike = Site | Mapping[str, Any] | str | os.PathLike[str] | None


def convert_site(site: SiteLike) -> Site:
    """Raises AnyviewError with BAD_SITE for malformed JSON or an unknown key."""
    if isinstance(site, Site):
        return site
    try:
        fields = (
            json.loads(Path(site).read_bytes()) if isinstance(site, str | os.PathLike) else site
        )
        if not isinstance(fields, Mapping) and site is not None:
            raise ValueError(f"expected an object, got {type(fields).__name__}")
        # The round trip turns tuples into the lists that Protobuf requires.
        return json_format.Parse(json.dumps(dict(fields or {}), default=float), Site())
    except (ValueError, json_format.ParseError) as error:
        message = f"invalid site JSON: {error}"
        raise AnyviewError(grpc.StatusCode.INVALID_ARGUMENT, "BAD_SITE", message) from None
