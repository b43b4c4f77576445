# SPDX-License-Identifier: ISC
"""The installed programs, set up in a scratch folder for measuring."""

import contextlib
import os
import shutil
import socket
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

PREFIX = Path(os.environ["PREFIX"])
FORK_OBJ = Path(os.environ["FORK_OBJ"])
OBJ = Path(os.environ["OBJ"])
SSHD_PORT, LOG_PORT, SPARE_PORT = (int(os.environ["PORT"]) + i for i in range(3))
AUTHKEYS = OBJ / "authorized_keys"
SSHD = (PREFIX / "sbin/sshd", "-f", OBJ / "sshd_config", "-E", OBJ / "sshd.log")
CLIENT_KEYS = 5

Word = str | Path | int


def run(*words: Word, stdin: str = "") -> str:
    done = subprocess.run(
        [str(w) for w in words], input=stdin, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise SystemExit(f"{words[0]} failed: {done.stderr}")
    return done.stdout


@contextlib.contextmanager
def daemon(port: int, *words: Word, address: str = "127.0.0.1") -> Iterator[int]:
    """Yields the process id once the port accepts connections."""
    with subprocess.Popen([str(w) for w in words], stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex((address, port)) == 0:
                        break
                time.sleep(0.02)
            yield process.pid
        finally:
            process.terminate()


@dataclass(frozen=True)
class Flavour:
    name: str
    type: str
    bits: int

    def keys(self, count: int = CLIENT_KEYS) -> list[Path]:
        """The client's keys. The first is the one that is authorized."""
        paths = [OBJ / f"{self.type}{i}" for i in range(count)]
        for path in paths:
            if not path.exists():
                keygen(path, self.type, self.bits)
        return paths

    def authorize(self, count: int, key: Path | None = None) -> None:
        """Puts the key in the middle, where publickey finds one on average."""
        lines = run(FORK_OBJ / "many-keys", self.type, self.bits, count - 1).splitlines(True)
        lines.insert(count // 2, Path(f"{key or self.keys()[0]}.pub").read_text())
        AUTHKEYS.write_text("".join(lines))


ED25519 = Flavour("Ed25519", "ed25519", 256)
ECDSA = Flavour("P-256", "ecdsa", 256)
RSA = Flavour("RSA-3072", "rsa", 3072)


def keygen(path: Path, key_type: str, bits: int) -> None:
    path.unlink(missing_ok=True)
    run(PREFIX / "bin/ssh-keygen", "-q", "-N", "", "-t", key_type, "-b", bits, "-f", path)


def configure() -> None:
    keygen(OBJ / "host", "ed25519", 256)
    (OBJ / "known_hosts").write_text("bench " + (OBJ / "host.pub").read_text())
    (OBJ / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{SSHD_PORT}\nHostKey {OBJ}/host\nPidFile none\n"
        f"AuthorizedKeysFile {AUTHKEYS}\nStrictModes no\nPerSourcePenalties no\n"
        "PsipkAuthentication yes\n"
    )
    (OBJ / "ssh_config").write_text(
        f"Hostname 127.0.0.1\nHostKeyAlias bench\nUserKnownHostsFile {OBJ}/known_hosts\n"
        "BatchMode yes\n"
    )


@contextlib.contextmanager
def sshd() -> Iterator[None]:
    with daemon(SSHD_PORT, *SSHD, "-D"):
        yield


def login_command(method: str, keys: Sequence[Path], port: int = SSHD_PORT) -> list[str]:
    words: list[Word] = [PREFIX / "bin/ssh", "-F", OBJ / "ssh_config", "-p", port]
    words += [f"-oPreferredAuthentications={method}", *(f"-i{key}" for key in keys)]
    if method == "publickey":
        words.append("-oPsipkAuthentication=no")
    return [str(w) for w in (*words, "host", "true")]


def login_time(method: str, keys: Sequence[Path], port: int = SSHD_PORT) -> float:
    start = time.perf_counter()
    run(*login_command(method, keys, port))
    return time.perf_counter() - start


def paired(pairs: int, *measures: Callable[[], float]) -> list[float]:
    """Medians of measurements that take turns, after a round to warm up."""
    rounds = [[measure() for measure in measures] for _ in range(pairs + 1)]
    return [statistics.median(column) for column in zip(*rounds[1:], strict=True)]


def x25519_time() -> float:
    """The unit of CPU time: one OpenSSL X25519 operation, in seconds."""
    output = run("openssl", "speed", "-mr", "-seconds", 1, "ecdhx25519")
    line = next(line for line in output.splitlines() if line.startswith("+F5:"))
    return 1 / float(line.split(":")[3])


def larch(*words: Word) -> str:
    return run(PREFIX / "bin/ssh-larch", *words)


def register() -> Path:
    """A new key on the device that enrolled last."""
    key = OBJ / "split"
    key.unlink(missing_ok=True)
    Path(f"{key}.pub").unlink(missing_ok=True)
    larch("register", "bench", "-f", key, "-N", "")
    return key


@dataclass(frozen=True)
class Log:
    pid: int
    state: Path
    port: int  # that invitations carry

    def invite(self) -> str:
        url = f"https://127.0.0.1:{self.port}"
        return run(PREFIX / "sbin/larchd", "invite", "--state", self.state, "--url", url).strip()

    def enroll(self, presignatures: int) -> None:
        os.environ["LARCH_HOME"] = str(OBJ / "device")
        shutil.rmtree(OBJ / "device", ignore_errors=True)
        dealt = ("--presignatures", presignatures) if presignatures else ()
        larch("enroll", "--json", *dealt, self.invite())

    def split_key(self, presignatures: int) -> Path:
        """A key on a new device, which signs live if it has no presignatures."""
        self.enroll(presignatures)
        return register()


@contextlib.contextmanager
def log(via: int = LOG_PORT, *, port: int = LOG_PORT, keep: bool = False) -> Iterator[Log]:
    """A new larchd. With "keep", it has the state of the last one on that port."""
    state = OBJ / f"log{port}"
    if not keep:
        shutil.rmtree(state, ignore_errors=True)
    serve = ("serve", "--state", state, "--listen", f"127.0.0.1:{port}")
    with daemon(port, PREFIX / "sbin/larchd", *serve) as pid:
        yield Log(pid, state, via)


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |", flush=True)
