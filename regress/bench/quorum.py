# SPDX-License-Identifier: ISC
"""Three logs: enrolment, presignatures, and the CPU time of a signature."""

import contextlib
import os
import re
import shutil
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import live
import rig

DATA = Path(os.environ["TOP"]) / "regress/unittests/quorum/testdata"
LOGS = QUORUMS = 3
QUORUMS_OF_A_LOG = 2
FEW, MANY = 64, 2112  # presignatures of each quorum

Row = tuple[str, str, str]


@contextlib.contextmanager
def three_logs(*, keep: bool = False) -> Iterator[list[rig.Log]]:
    ports = (rig.SPARE_PORT + 1 + i for i in range(LOGS))
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(rig.log(port, port=port, keep=keep)) for port in ports]


def enroll(logs: Sequence[rig.Log], *options: rig.Word) -> float:
    """Returns the wait."""
    os.environ["LARCH_HOME"] = str(rig.OBJ / "device")
    shutil.rmtree(rig.OBJ / "device", ignore_errors=True)
    invitations = [log.invite() for log in logs]
    start = time.perf_counter()
    rig.larch("enroll", "--json", *options, *invitations)
    return time.perf_counter() - start


def logs_time(logs: Sequence[rig.Log]) -> float:
    return sum(map(live.log_time, logs))


def stored(logs: Sequence[rig.Log]) -> float:
    """The mean size of a state folder, once its log has stopped."""
    return statistics.mean(sum(f.stat().st_size for f in log.state.iterdir()) for log in logs)


def presignatures(unit: float) -> list[Row]:
    with three_logs() as logs:
        enroll(logs, "--presignatures", FEW)
    before = stored(logs)
    with three_logs(keep=True) as logs:
        start = logs_time(logs)
        rig.larch("refill", "--presignatures", MANY)
        spent = (logs_time(logs) - start) / LOGS / (QUORUMS * (MANY - FEW))
    size = (stored(logs) - before) / (QUORUMS_OF_A_LOG * (MANY - FEW))
    return [
        ("a presignature, at each log, in batches", f"{spent / unit:.1f} units", "10"),
        ("a log's folder, per presignature", f"{size:.0f} bytes", "128 and overhead"),
    ]


def presignature_arithmetic() -> list[Row]:
    text = rig.run(rig.FORK_OBJ / "test_threshold", "-b")
    found = re.findall(r"presignature, (.+?) +[\d.]+ us +([\d.]+)", text)
    targets = ("10", "", "", "")
    return [
        (f"a presignature's arithmetic: {who}", f"{units} units", target)
        for (who, units), target in zip(found, targets, strict=True)
    ]


def signature_arithmetic() -> list[Row]:
    text = rig.run(rig.FORK_OBJ / "test_quorum", "-b", "-d", DATA)
    found = re.findall(r"quorum signature, \w+ +([\d.]+) us +([\d.]+)", text)
    return [
        (f"a signature's arithmetic: {side}", cost(float(us) / 1e6, float(units)), target)
        for (us, units), side, target in zip(
            found, ("the device", "each log"), ("900", "400"), strict=True
        )
    ]


def cost(seconds: float, units: float) -> str:
    return f"{units:.0f} units ({seconds * 1e3:.1f} ms)"


def signatures(logs: Sequence[rig.Log], unit: float) -> list[Row]:
    """Whole programs, warm. The third log's pulses count towards the other two."""
    key = rig.register()
    live.sign(key, 1)
    start = logs_time(logs)
    used = live.sign(key, 1 + live.WARM_RUN)
    server = (logs_time(logs) - start) / 2 / (1 + live.WARM_RUN)
    device = (used[-1] - used[0]) / live.WARM_RUN
    return [
        ("a signature: the device, warm", cost(device, device / unit), "900"),
        ("a signature: each log, warm", cost(server, server / unit), "400"),
    ]


def report(rounds: int, unit: float) -> None:
    rows = presignature_arithmetic() + presignatures(unit) + signature_arithmetic()
    # The logs have made the parameters that all devices share by now.
    with three_logs(keep=True) as logs:
        wait = statistics.median(enroll(logs) for _ in range(rounds))
        rows += signatures(logs, unit)
    rows.append(("enrolment, with the whole supply", f"{wait:.1f} s", "10"))
    rig.table("Three logs on loopback", ("", "measured", "target"), rows)
