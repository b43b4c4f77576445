# SPDX-License-Identifier: ISC
"""Draws a run's steps from its seed. Nothing here depends on what the logs do.

A run has rounds, each with a few commands under faults. Between two recoveries
there is at most one total loss, as keys are gone if a quorum loses its shares.
"""

import dataclasses
import random

# The requests at which a fault may strike, and how many of each to choose from.
AIMS = {
    "login": [("/quorum/nonce", 1), ("/quorum/sign", 1), ("/quorum/sign", 1)],
    "refill": [("/run/", 9), ("/run/", 27)],
    "revoke": [("/owner/documents", 3)],
    "change": [("/owner/documents", 16), ("/owner/run/", 4), ("/owner/", 50)],
}
AIMS["rekey"] = AIMS["approve"] = AIMS["change"]

MOMENTS = {
    "kill": ["before", "during", "after"],  # the log
    "cut": ["before", "during", "late"],  # the same for its network
    "lose": ["before", "after"],  # all but log.key, and restore a backup
    "force": ["before", "after"],  # restore a backup over its database
    "crash": ["before", "during", "late"],  # kill the client
}
RESTORES = "lose", "force"


@dataclasses.dataclass
class Fault:
    kind: str
    log: int
    route: str
    nth: int
    moment: str
    age: int  # of the backup, where 0 is the newest

    def is_brief(self):
        """A log that is away is then back while the client still tries."""
        return self.kind not in ("kill", "cut") or self.age == 0

    def __str__(self):
        return (
            f"{self.kind} at log {self.log}, {self.moment} request {self.nth} to {self.route}"
            + (f", backup -{self.age}" if self.kind in RESTORES else "")
            + (", briefly" if self.kind in ("kill", "cut") and self.is_brief() else "")
        )


@dataclasses.dataclass
class Step:
    action: str
    logs: tuple = ()
    here: bool = False  # the owner's command runs on the laptop
    faults: tuple = ()

    def __str__(self):
        words = [self.action, *map(str, self.logs), *["on the laptop"] * self.here]
        return "; ".join([" ".join(words), *map(str, self.faults)])


class Planner:
    def __init__(self, seed, count):
        self.random = random.Random(seed)
        self.all = range(1, count + 1)
        self.logs = (1, 2, 3)
        self.kinds = []
        self.has_lost = False

    def kind(self):
        """Every kind comes up before any is repeated."""
        if not self.kinds:
            self.kinds = self.random.sample(list(MOMENTS), len(MOMENTS))
        kind = self.kinds.pop()
        if kind == "lose" and self.has_lost:
            return "force"
        self.has_lost |= kind == "lose"
        return kind

    def fault(self, action, log):
        kind = self.kind()
        route, most = self.random.choice(AIMS[action])
        nth, moment = self.random.randint(1, most), self.random.choice(MOMENTS[kind])
        return Fault(kind, log, route, nth, moment, self.random.randrange(3))

    def step(self, action):
        # A login asks the first two logs if it can.
        involved = set(self.logs[:2] if action == "login" else self.logs)
        if action == "change":
            size = 5 if len(self.all) >= 5 and self.random.randrange(4) == 0 else 3
            old = self.logs
            while set(self.logs) == set(old):
                self.logs = tuple(self.random.sample(self.all, size))
                size = 3
            involved |= set(self.logs)
        victims = self.random.sample(sorted(involved), self.random.choice([1, 1, 2]))
        return Step(
            action,
            self.logs if action == "change" else (),
            action in ("revoke", "change", "rekey") and self.random.random() < 0.5,
            tuple(self.fault(action, log) for log in victims),
        )

    def recovery(self):
        self.has_lost = False
        return Step("recover", (self.random.choice(self.logs),))

    def round(self, orders):
        actions = ["login", "login", "refill", *orders]
        for left in reversed(range(len(actions))):
            action = actions.pop(self.random.randint(0, left))
            if self.random.random() < 0.4:
                yield Step("backup")
            if action == "login" and self.random.random() < 0.3:
                yield Step("forget")
            yield (step := self.step(action))
            restores = any(fault.kind in RESTORES for fault in step.faults)
            if restores and self.random.random() < 0.4:
                yield self.step("approve")
            # With two logs locked, most commands would end before their faults came.
            if left == 0 or self.random.random() < (0.6 if restores else 0.2):
                yield self.recovery()


def draw(seed, rounds, count):
    """The steps for logs 1 to "count". The spare device is revoked in one round."""
    planner = Planner(seed, count)
    revoking = planner.random.randrange(rounds)
    steps = []
    for n in range(rounds):
        orders = ["rekey" if n % 3 == 1 else "change"] + ["revoke"] * (n == revoking)
        steps += planner.round(orders)
    return steps
