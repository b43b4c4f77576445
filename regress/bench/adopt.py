# SPDX-License-Identifier: ISC
"""The wait for ssh-larch adopt, with many hosts on loopback."""

import contextlib
import shutil
import time
from pathlib import Path

import rig

HOSTS = 40
FOLDER = rig.OBJ / "adopt"


def server(address: str, home: Path) -> list[rig.Word]:
    """Makes a host's home folder, and returns the command of its sshd."""
    (home / ".ssh").mkdir(parents=True)
    shutil.copy(FOLDER / "old.pub", home / ".ssh/authorized_keys")
    (home / "sshd_config").write_text(
        f"ListenAddress {address}:{rig.SSHD_PORT}\nHostKey {rig.OBJ}/host\n"
        f"PidFile {home}/pid\nStrictModes no\n"
        f"AuthorizedKeysFile {home}/.ssh/authorized_keys\n"
        f'ForceCommand cd {home} && exec sh -c "$SSH_ORIGINAL_COMMAND"\n'
    )
    return [rig.PREFIX / "sbin/sshd", "-D", "-f", home / "sshd_config", "-E", home / "log"]


def report() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    rig.keygen(FOLDER / "old", "ed25519", 256)
    config = ""
    with contextlib.ExitStack() as stack:
        stack.enter_context(rig.log()).enroll(0)
        for i in range(HOSTS):
            address = f"127.0.0.{i + 1}"
            command = server(address, FOLDER / f"host{i}")
            stack.enter_context(rig.daemon(rig.SSHD_PORT, *command, address=address))
            config += f"Host host{i}\nHostName {address}\n"
        (FOLDER / "config").write_text(
            f"{config}Host *\nPort {rig.SSHD_PORT}\nIdentityFile {FOLDER}/old\n"
            f"HostKeyAlias bench\nUserKnownHostsFile {rig.OBJ}/known_hosts\n"
            "PsipkKnownHostsFile none\n"
        )
        start = time.perf_counter()
        output = rig.larch("adopt", "-F", FOLDER / "config", "--retire", "--yes")
        wait = time.perf_counter() - start
    if output.count("recorded  retired") != HOSTS:
        raise SystemExit(f"not every host was adopted:\n{output}")
    row = (f"adopting {HOSTS} hosts, with --retire", f"{wait:.1f} s", "20")
    rig.table("Moving in, on loopback", ("", "measured", "target"), [row])
