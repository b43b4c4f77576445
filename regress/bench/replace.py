# SPDX-License-Identifier: ISC
"""The wait for the replacement of a device, with one log and with three."""

import contextlib
import json
import os
import shutil
import time

import rig

KEYS = 40


def move_to(name: str) -> None:
    os.environ["LARCH_HOME"] = str(rig.OBJ / name)
    shutil.rmtree(rig.OBJ / name, ignore_errors=True)


def replace_time(count: int) -> float:
    with contextlib.ExitStack() as stack:
        ports = [rig.LOG_PORT + i for i in range(count)]
        logs = [stack.enter_context(rig.log(port, port=port)) for port in ports]
        move_to("lost")
        invitations = [log.invite() for log in logs]
        lost = json.loads(rig.larch("enroll", "--json", "--recoverable", *invitations))
        for i in range(KEYS):
            rig.larch("register", f"host{i}.example.org", "-N", "")
        move_to("heir")
        words = ("replace", "--owner", "--yes", "-N", "", lost["device"])
        start = time.perf_counter()
        config = rig.run(rig.PREFIX / "bin/ssh-larch", *words, stdin=lost["recovery_code"])
        wait = time.perf_counter() - start
    if config.count("IdentityFile") != KEYS:
        raise SystemExit("the replacement lost keys")
    return wait


def report() -> None:
    rig.table(
        f"Replacing a device with {KEYS} keys",
        ("", "measured", "target"),
        [
            (name, f"{replace_time(count):.1f} s", "15")
            for name, count in (("one log", 1), ("three logs", 3))
        ],
    )
