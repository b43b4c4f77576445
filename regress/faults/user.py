# SPDX-License-Identifier: ISC
"""The account's owner, who knows no cure but those that the messages give."""

import contextlib
import fcntl
import json
import os
import re
import signal
import subprocess
import threading

from logs import Failure

SUPPLY = ("--presignatures", "24")
CURES = 8  # for one command
OTHER_CODE = "use the newer one|Use the new code|only to another recovery code|the other of its two"


class User:
    def __init__(self, folder, logs, diary):
        self.folder, self.logs, self.diary = folder, logs, diary
        self.codes = []  # the one that is thought to be in force comes first
        self.kept = []  # the ids of the devices that are not stolen
        self.wanted = (1, 2, 3)
        self.strangers = set()  # the logs that need an invitation
        self.hurry = {}  # a short time-out, for a command that is allowed to fail
        self.client = None
        self.lock = threading.Lock()

    def crash(self):
        with self.lock, contextlib.suppress(ProcessLookupError):
            if self.client is not None and self.client.returncode is None:
                os.killpg(self.client.pid, signal.SIGKILL)

    def run(self, device, command, text=""):
        home = self.folder / device
        with self.lock:
            self.client = subprocess.Popen(
                command,
                env=os.environ | self.hurry | {"LARCH_HOME": str(home)},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
        out, err = self.client.communicate(text)
        words = " ".join(re.sub("^/.*/", "", str(word))[:32] for word in command)
        self.diary(f"{device}$ {words} -> {self.client.returncode}\n{out[:400]}{err}")
        return subprocess.CompletedProcess(command, self.client.returncode, out, err)

    def settle(self, device):
        """Waits for the upkeep that a login has started."""
        with contextlib.suppress(FileNotFoundError):
            with open(self.folder / device / "larch.upkeep") as f:
                fcntl.flock(f, fcntl.LOCK_EX)

    def larch(self, device, *words, text=""):
        return self.run(device, ["ssh-larch", *words], text)

    def owner(self, *words, here=False):
        done = self.larch("laptop" if here else "nowhere", *words, "--owner", text=self.codes[0])
        for code in re.findall(r'"recovery_code":"([^"]*)"', done.stdout):
            if done.returncode == 0:
                self.codes = [code]
            elif code not in self.codes:
                self.codes.insert(1, code)
        return done

    def enroll(self, device, invitations):
        done = self.larch(device, "enroll", "--json", *SUPPLY, *invitations)
        if done.returncode != 0:
            raise Failure(f"cannot enrol {device}")
        return json.loads(done.stdout)

    def set_logs(self, here=False):
        logs = [self.logs[n] for n in self.wanted]
        names = [log.invitation() if log in self.strangers else log.url for log in logs]
        done = self.owner("logs", "set", "--yes", "--json", *SUPPLY, *names, here=here)
        if done.returncode == 0:
            self.strangers.clear()
        return done

    def named(self, pattern, said):
        """The logs whose address fills the pattern's URL, with each match."""
        for log in self.logs.values():
            if match := re.search(pattern.replace("URL", re.escape(log.url) + r"\b"), said):
                yield log, match

    def cure(self, said):
        """Does what is asked of others. Returns a command to run first, or None."""
        asked = list(self.named(r"URL refused[^)]*larchd confirm-owner (\d+) (\w+)", said))
        for log, match in asked:
            log.operator("confirm-owner", *match.groups())
        invited = list(self.named("no log at URL|URL does not have this account", said))
        self.strangers |= {log for log, _ in invited}
        if re.search(OTHER_CODE, said):
            self.codes.append(self.codes.pop(0))
        elif invited:
            return self.set_logs
        elif asked or "approve --owner --restored" in said:
            return self.approve
        elif "logs set --owner" in said:
            return self.set_logs
        return None

    def approve(self):
        return self.owner("approve", "--restored", *self.kept)

    def insist(self, what, command, is_done=lambda done: done.returncode == 0):
        """Runs the command until it is done, with every log up."""
        step = command
        for _ in range(CURES):
            done = step()
            if step == command and is_done(done):
                return done
            failed = step == command or done.returncode != 0
            step = failed and self.cure(done.stderr + done.stdout) or command
        raise Failure(f"the messages do not lead to {what}")
