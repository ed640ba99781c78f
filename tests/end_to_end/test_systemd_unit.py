"""deploy/anyview-server.service, without a running systemd."""

import configparser
import os
import subprocess

from gateways import stream_object
from programs import BIN, ROOT, check_output, find_free_address, run_in_background

UNIT = ROOT / "deploy/anyview-server.service"


def test_systemd_analyze_accepts_installed_unit(tool, tmp_path):
    check_output("cmake", "--install", BIN.parent, "--component", "programs", "--prefix", tmp_path)
    installed_unit = tmp_path / "lib/systemd/system" / UNIT.name
    # The prefix is not on systemd's search path.
    text = installed_unit.read_text().replace("ExecStart=", f"ExecStart={tmp_path}/bin/")
    installed_unit.write_text(text)
    command = [tool("systemd-analyze"), "verify", installed_unit]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert UNIT.name not in result.stderr  # An unknown key or a bad value is only a warning.


def test_unit_command_serves_models(demo, objects):
    unit = configparser.ConfigParser()
    unit.read(UNIT)
    address = find_free_address()
    environment = {
        "PATH": f"{BIN}:{os.defpath}",
        "ANYVIEW_MODELS": demo / "models",
        "ANYVIEW_OPTIONS": f"--listen {address} --threads 1",
    }
    with run_in_background("sh", "-c", f"exec {unit['Service']['ExecStart']}", env=environment):
        assert stream_object(address, objects["van"]).label == "van"
