import subprocess
import sys

import pytest

pytestmark = pytest.mark.own_servers


@pytest.mark.parametrize(
    ("setup", "faults"),
    [
        ("embedded", ["kill_everything", "fill_disk", "damage_model"]),
        ("servers", ["kill_worker", "restart_redis", "restart_postgres"]),
    ],
)
def test_nothing_is_lost_or_stuck_after_a_fault(request, setup, faults):
    if setup == "servers":
        request.getfixturevalue("installed_servers")
    arguments = [f"--setup={setup}", f"--count={len(faults)}", "--only", *faults]
    done = subprocess.run(
        [sys.executable, "-m", "tests.drills.faults", *arguments],
        cwd=request.config.rootpath, capture_output=True, text=True,
    )  # fmt: skip
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(f"{fault}: passed" in done.stdout for fault in faults)
