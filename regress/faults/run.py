# SPDX-License-Identifier: ISC
"""One run of regress/quorum-faults.sh.

    run.py SEED ROUNDS LOGS FOLDER PORT [POSTGRESQL-URL]

Log N listens on PORT + N, and log 2 gets the database. FOLDER/diary has every
command and its words. A seed fixes the steps, but not the keys or the timing.
"""

import json
import os
import pathlib
import shutil
import sys

import plan
from logs import LONG, Failure, Log
from user import User
from witness import Witness

KEYS = {"laptop": ["sk", "ecdsa"], "spare": ["sk"]}
KEYGEN = os.environ["SSHKEYGEN"]


class Run:
    def __init__(self, folder):
        self.folder = folder
        self.witness = Witness()
        self.logs = {}
        self.user = User(folder, self.logs, self.note)
        self.logins = 0
        self.target = 24
        self.released = set()  # the logins that gave a signature
        self.unfinished = {}  # the owner's commands that have to be repeated
        self.is_stolen = self.is_revoked = False
        self.is_sound = True  # nothing has gone wrong since the last recovery
        self.away = []
        self.struck = 0  # the faults that came in the middle of a command

    def note(self, text):
        with open(self.folder / "diary", "a") as f:
            print(text, file=f)

    def set_up(self, count, port, database):
        user = self.user
        for n in range(1, count + 1):
            self.logs[n] = Log(n, self.folder, port + n, database * (n == 2), self.witness)
        first = user.enroll("laptop", [self.logs[n].invitation() for n in user.wanted])
        user.codes, user.kept = [first["recovery_code"]], [first["device"]]
        self.spare = user.enroll("spare", user.owner("invite").stdout.split())["device"]
        user.kept.append(self.spare)
        for device, types in KEYS.items():
            for kind in types:
                key = self.folder / f"{device}-{kind}"
                user.larch(device, "register", key.name, "--type", kind, "-f", key, "-N", "")
                public = key.with_suffix(".pub").read_text()
                key.with_suffix(".allowed").write_text(f"user {public}")
        self.back_up()
        self.remember()

    def sign(self, device="laptop", home=None):
        """Each login has a namespace of its own, by which its record is found."""
        self.logins += 1
        for log in self.logs.values():
            log.knocks = LONG
        self.witness.login = name = f"login{self.logins}"
        key = self.folder / f"{device}-{KEYS[device][self.logins % len(KEYS[device])]}"
        command = [KEYGEN, "-q", "-Y", "sign", "-n", name, "-f", key]
        done = self.user.run(home or device, command, "message")
        self.user.settle(home or device)
        if done.returncode == 0:
            self.released.add(name)
            self.verify(name, key, done.stdout)
        return done

    def verify(self, name, key, signature):
        path = self.folder / "signature"
        path.write_text(signature)
        command = [KEYGEN, "-q", "-Y", "verify", "-n", name, "-I", "user", "-s", path]
        if self.user.run("nowhere", [*command, "-f", f"{key}.allowed"], "message").returncode:
            raise Failure(f"{name} does not fit the public key that was registered")
        if len(self.witness.signers[name]) < 2:
            raise Failure(f"{name} was signed without a quorum")

    def back_up(self):
        for log in self.logs.values():
            if log.process is not None:
                log.back_up()

    def remember(self):
        self.book = (self.folder / "laptop/larch.book").read_bytes()

    def forget(self):
        """The laptop's list of presignatures is not flushed, so a crash sets it back."""
        (self.folder / "laptop/larch.book").write_bytes(self.book)
        self.is_sound = False

    def steal(self):
        """The thief's copy never hears of the revocation from the owner."""
        shutil.copytree(self.folder / "spare", self.folder / "stolen")
        self.user.kept.remove(self.spare)
        self.is_stolen = True

    def revoke(self, here):
        done = self.user.owner("revoke", self.spare, here=here)
        if done.returncode == 0:
            self.is_revoked = True
            self.witness.revoked.add(self.witness.newest_device)
        return done

    def command(self, step):
        if step.action == "login":
            return self.sign
        if step.action == "refill":
            # A higher target gives every quorum something to make.
            self.target += 4
            return lambda: self.user.larch("laptop", "refill", "--presignatures", str(self.target))
        if step.action == "revoke":
            self.steal()
            return lambda: self.revoke(step.here)
        if step.action == "approve":
            return self.user.approve
        if step.action == "rekey":
            return lambda: self.user.owner("rekey", "--json", here=step.here)
        self.user.strangers |= {self.logs[n] for n in step.logs if n not in self.user.wanted}
        self.user.wanted = step.logs
        return lambda: self.user.set_logs(step.here)

    def act(self, step):
        """Runs a command under its faults. One log may stay away for the next step."""
        self.sign()
        command = self.command(step)
        for fault in step.faults:
            self.logs[fault.log].arm(fault, self.user.crash)
        if step.action != "login" and not all(fault.is_brief() for fault in step.faults):
            self.user.hurry = {"LARCH_TIMEOUT": "4"}
        done = command()
        self.user.hurry = {}
        self.struck += sum(self.logs[fault.log].disarm() for fault in step.faults)
        if done.returncode not in (0, 1, 255, -9):
            raise Failure(f"the command ended with status {done.returncode}")
        must_work = self.is_sound and len(step.faults) == 1 and step.faults[0].kind != "crash"
        if step.action == "login" and must_work and done.returncode != 0:
            raise Failure("one log's fault stopped a login")
        if step.action in ("revoke", "change", "rekey") and done.returncode != 0:
            self.unfinished[step.action] = command
        self.is_sound = False
        self.try_the_stolen_device()
        for log in self.away:
            log.heal()
        self.away = [log for log in self.logs.values() if log.is_away()]
        for log in self.away[1:]:
            log.heal()

    def try_the_stolen_device(self):
        if not self.is_revoked:
            return
        shutil.rmtree(self.folder / "thief", ignore_errors=True)
        shutil.copytree(self.folder / "stolen", self.folder / "thief")
        if self.sign("spare", "thief").returncode == 0:
            raise Failure("a device signed after its revocation was complete")

    def recover(self, absent):
        user = self.user
        for log in self.logs.values():
            log.heal()
        self.away = []
        for action, command in self.unfinished.items():
            user.insist(f"the end of the {action}", command)
        self.unfinished.clear()
        user.insist(
            "an account with no warning",
            lambda: user.owner("devices", "--json"),
            lambda done: done.returncode == 0 and "ssh-larch " not in done.stderr,
        )
        for device in ["laptop"] + ["spare"] * (not self.is_stolen):
            self.recover_device(device, absent)
        self.try_the_stolen_device()
        self.check_states()
        self.check_records()
        self.remember()
        self.is_sound = True

    def recover_device(self, device, absent):
        user = self.user
        wanted = {self.logs[n].url for n in user.wanted}

        def is_ready(done):
            logs = map(json.loads, done.stdout.splitlines()) if done.returncode == 0 else []
            return {log["url"] for log in logs if log["health"] == "ok"} == wanted

        user.insist(f"the {device}'s status", lambda: user.larch(device, "status"))
        user.insist(f"the {device}'s logs", lambda: user.larch(device, "logs", "--json"), is_ready)
        self.logs[absent].is_cut = True
        if self.sign(device).returncode != 0:
            raise Failure(f"after its recovery, the {device} cannot sign without log {absent}")
        self.logs[absent].heal()
        for _ in KEYS[device]:
            if self.sign(device).returncode != 0:
                raise Failure(f"after its recovery, the {device} cannot sign")

    def check_states(self):
        listed = self.user.owner("devices", "--json").stdout.splitlines()
        states = {row["device"]: row["state"] for row in map(json.loads, listed)}
        expected = {self.spare: "revoked"} | dict.fromkeys(self.user.kept, "active")
        if states != expected:
            raise Failure(f"the devices are {states}, and not {expected}")

    def check_records(self):
        """A log may lack a record only if it was restored from a backup without it."""
        shown = set()
        for row in map(json.loads, self.user.owner("audit", "--json").stdout.splitlines()):
            shown |= {(row["claimed"]["namespace"], url) for url in row["logs"]}
        for log in self.logs.values():
            if missing := {name for name in log.records if (name, log.url) not in shown}:
                raise Failure(f"the audit lacks log {log.number}'s records of {sorted(missing)}")
        if not any(log.records & self.released for log in self.logs.values()):
            raise Failure("there was no record to look for")
        if self.user.owner("audit", "--check").returncode not in (0, 4):
            raise Failure("the audit raises an alarm, though nobody has misbehaved")

    def take(self, step):
        self.note(f"=== {step}")
        if step.action == "backup":
            self.back_up()
        elif step.action == "forget":
            self.forget()
        elif step.action == "recover":
            self.recover(*step.logs)
        else:
            self.act(step)
        self.witness.ask_again()
        if self.witness.failures:
            raise Failure("; ".join(self.witness.failures))


def main(seed, rounds, count, folder, port, database=""):
    steps = plan.draw(int(seed), int(rounds), int(count))
    run = Run(pathlib.Path(folder))
    run.folder.mkdir()
    taken = []
    try:
        run.set_up(int(count), int(port), database)
        for step in steps:
            taken.append(step)
            run.take(step)
    except Exception:
        print(f"Seed {seed}, with {rounds} rounds and {count} logs, took these steps:")
        print(*taken, sep="\n")
        print("The last one went so:")
        print((run.folder / "diary").read_text().split("=== ")[-1][-8000:], flush=True)
        raise
    finally:
        for log in run.logs.values():
            if log.process is not None:
                log.process.kill()
                log.process.wait()
    faults = sum(len(step.faults) for step in steps)
    print(
        f"seed {seed}: {faults} faults, {run.struck} of them within a command; "
        f"{len(run.released)} signatures in {run.logins} tries"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
