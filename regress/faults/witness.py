# SPDX-License-Identifier: ISC
"""Judges every request that a log grants, by the formats of PROTOCOL.larch."""

import collections

NONCE, SIGN = "/v2/quorum/nonce", "/v2/quorum/sign"
SIGNER = slice(0, 32)
PLACE = slice(96, 96 + 32 + 32 + 4)  # an epoch, a batch and an index


class Witness:
    def __init__(self):
        self.failures = []
        self.login = None  # the one that is under way
        self.signers = collections.defaultdict(set)  # the logs that answered each login
        self.nonces = {}  # the request for each place, at each log
        self.answers = {}  # the same for requests to sign
        self.newest_device = None
        self.revoked = set()

    def saw(self, log, login, path, body, is_kept=True):
        """The record is not kept if the log has been restored since it answered."""
        if path == "/v2/enroll":
            self.newest_device = body[SIGNER]
        if path not in (NONCE, SIGN):
            return
        if body[SIGNER] in self.revoked:
            self.failures.append(f"log {log.number} granted {path} to a revoked device")
        place = log, body[PLACE]
        if path == NONCE:
            self.nonces[place] = body
            return
        if self.answers.setdefault(place, body) != body:
            self.failures.append(f"a presignature answered twice at log {log.number}")
        if login is not None:
            self.signers[login].add(log)
            if is_kept:
                log.records.add(login)

    def ask_again(self):
        """No kill or restore may bring back a presignature that has answered."""
        for log, place in list(self.answers):
            if not log.is_away() and log.ask(NONCE, self.nonces[log, place]) == 200:
                self.failures.append(f"log {log.number} offers a presignature that has answered")
