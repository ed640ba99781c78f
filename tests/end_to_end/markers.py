import pytest
from programs import BIN

release_only = pytest.mark.skipif(
    "san" in BIN.parent.name, reason="needs a build without sanitizers"
)
