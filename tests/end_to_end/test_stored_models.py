"""Model files of each released format must keep their recorded verdicts.

Never regenerate these files: a change that alters a verdict requires a new format version.
"""

import json

import pytest
from programs import ROOT, Server, run_json

DIRECTORIES = sorted((ROOT / "tests/stored_models").glob("format-*"))
assert DIRECTORIES, "an empty parameter list would skip the test"


@pytest.mark.parametrize("directory", DIRECTORIES, ids=lambda directory: directory.name)
def test_stored_models_keep_their_verdicts(directory):
    recorded = json.loads((directory / "verdicts.json").read_text())
    assert sorted(recorded) == sorted(model.stem for model in directory.glob("*.anyview"))
    with Server(directory) as server:
        for model, expected in recorded.items():
            server_arguments = ["--server", server.address, "--model", model]
            verdicts = run_json(
                "stream",
                directory / "van.ply",
                "--sensor",
                "8,-7,1.8",
                "--chunks",
                4,
                *server_arguments,
            )
            for verdict, fields in zip(verdicts, expected, strict=True):
                assert {key: verdict[key] for key in fields} == pytest.approx(fields, abs=1e-5)
