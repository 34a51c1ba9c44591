"""The unit files, as systemd's own analyser sees them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from mailsift.errors import ConfigError

UNITS = Path(__file__).parent.parent / "systemd"
SYSTEM_UNITS = ["mailsift.service", "mailsift@.service"]


@pytest.fixture
def analyze(tmp_path):
    if not shutil.which("systemd-analyze"):
        required = os.environ.get("MAILSIFT_REQUIRE_SERVERS") == "1"
        (pytest.fail if required else pytest.skip)(
            "systemd is not installed; run: sudo apt-get install systemd"
        )

    def run(*arguments):
        environment = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}
        return subprocess.run(
            ["systemd-analyze", *arguments], capture_output=True, text=True, env=environment
        )

    return run


@pytest.mark.parametrize("unit", [*SYSTEM_UNITS, "user/mailsift.service"])
def test_it_verifies_with_no_remark(analyze, unit):
    result = analyze("--user" if unit.startswith("user") else "--system", "verify", UNITS / unit)
    assert result.returncode == 0, result.stderr
    assert "mailsift" not in result.stdout + result.stderr
    assert f"\nRestartPreventExitStatus={ConfigError.exit_status}\n" in (UNITS / unit).read_text()


@pytest.mark.parametrize("unit", SYSTEM_UNITS)
def test_its_exposure_is_at_most_one_and_a_half(analyze, unit):
    result = analyze("security", "--offline=true", "--threshold=15", UNITS / unit)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_template_differs_only_by_its_instance():
    plain, template = ((UNITS / unit).read_text().partition("[Service]")[2] for unit in SYSTEM_UNITS)
    assert template.replace("/%i", "").replace("-%i", "") == plain
