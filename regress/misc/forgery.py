# SPDX-License-Identifier: ISC
"""Lies about an account's documents, for lying-log.py and for tests.

The lies are told with the log's own identity key, so that only the rule under
test can catch them. As a program, it tampers with a device's saved documents:

    forgery.py append|unsigned|replace FILE DEVICE

Each adds a revocation of DEVICE: by a stranger, in the owner's name with a bad
signature, or in a whole account that a stranger has made up.
"""

import hashlib
import io
import os
import pathlib
import struct
import sys
from types import SimpleNamespace

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

LIST, SWITCH, INVITE, JOIN, REVOKE, LIMIT, OPEN = 1, 2, 3, 4, 7, 8, 9
SERVING, WAITING, ERASED, REFUSED, PENDING, ELSEWHERE = range(6)
ENVELOPE, SEAL = 96, 96
BODY = 4 + 4 + 32 + 16  # where it starts in a document
NO_SEAL, NO_ID = bytes(SEAL), bytes(32)


def u32(n):
    return struct.pack(">I", n)


def string(data):
    return u32(len(data)) + data


def array(items):
    return u32(len(items)) + b"".join(items)


def digest(label, *parts):
    return hashlib.sha256(b"".join(map(string, (label.encode(), *parts)))).digest()


class Reader(io.BytesIO):
    def u32(self):
        return struct.unpack(">I", self.read(4))[0]

    def string(self):
        return self.read(self.u32())

    def array(self, item):
        return [item() for _ in range(self.u32())]


class Key:
    def __init__(self, seed):
        self.key = Ed25519PrivateKey.from_private_bytes(seed)
        self.public = self.key.public_key().public_bytes(Encoding.Raw, PublicFormat.Raw)

    def seal(self, label, *parts):
        return self.public + self.key.sign(digest(label, *parts))


STRANGER = Key(os.urandom(32))


def kind(document):
    return struct.unpack(">I", document[4:8])[0]


def signers(of_kind):
    return 2 if of_kind in (LIST, SWITCH, JOIN) else 1


def name(document):
    """A switch's id covers its list, its transcript and its two signers."""
    end = BODY + 4 * 32 if kind(document) == SWITCH else -64 * signers(kind(document))
    return digest("larch-v2 document", document[:end])


def body_of(document):
    return document[BODY : -SEAL * signers(kind(document))]


def forge(of_kind, epoch, body, claimed=STRANGER.public):
    n = signers(of_kind)
    signed = u32(1) + u32(of_kind) + epoch + bytes(16) + body + claimed * n
    return signed + STRANGER.key.sign(digest("larch-v2 document", signed)) * n


def made_up_list(documents):
    """The true first list, with its devices' keys, under a stranger's key."""
    return forge(LIST, NO_ID, body_of(documents[0]))


def read_offer(request):
    r = Reader(request[ENVELOPE:])
    return SimpleNamespace(
        asker=digest("larch-v1 key id", request[:32])[:16],
        documents=r.array(r.string),
        skip=r.u32(),
        challenge=r.read(32),
    )


def offers(request, of_kind):
    return of_kind in map(kind, read_offer(request).documents)


def epoch(list_id, state=SERVING, lock=0, switch=NO_ID, seal=NO_SEAL):
    return SimpleNamespace(
        list=list_id, state=state, lock=lock, switch=switch, seal=seal
    )


class Forger:
    """Rewrites the replies of the two routes for documents."""

    def __init__(self, key_file):
        seed = bytes.fromhex(key_file.read_text().split()[1])
        self.key = Key(digest("larchd-v1 identity key", seed))
        self.documents = []  # the true ones, of the only account
        self.last = None  # the last offer, and the log's true reply to it
        self.since_offer = -1

    def read(self, offer, reply):
        r = Reader(reply[4:])
        r.u32()
        s = SimpleNamespace(locked=r.read(4), restored=r.read(8), restore=r.read(16))
        s.epochs = r.array(
            lambda: epoch(r.read(32), r.u32(), r.u32(), r.read(32), r.read(SEAL))
        )
        s.stops = r.array(lambda: r.read(16))
        r.read(2 * SEAL)
        s.verdicts = r.array(r.string)
        if page := r.array(r.string):
            self.documents[offer.skip :] = page
        s.documents = list(self.documents)
        s.key, s.asker, s.challenge = self.key, offer.asker, offer.challenge
        return s

    @staticmethod
    def write(offer, s):
        epochs = [
            e.list + u32(e.state) + u32(e.lock) + e.switch + e.seal for e in s.epochs
        ]
        gone = [e.list for e in s.epochs if e.state in (ERASED, REFUSED, ELSEWHERE)]
        signed = u32(len(s.documents)) + s.locked + s.restored + s.restore
        signed += array(epochs) + array(s.stops)
        signed += s.key.seal(
            "larch-v2 gone", digest("larch-v2 gone epochs", b"".join(sorted(gone)))
        )
        subject = digest("larch-v2 account", s.asker, s.challenge, signed)
        return (
            u32(0)
            + signed
            + s.key.seal("larch-v2 standing", subject)
            + array([string(v) for v in s.verdicts])
            + array([string(d) for d in s.documents[offer.skip :]])
        )

    def answer(self, lie, request, ask_log):
        offer = read_offer(request)
        self.since_offer = 0 if offer.documents else self.since_offer + 1
        ignored = lie == "ignore" and offer.documents
        status, reply = (200, self.last[1]) if ignored else ask_log()
        if status != 200:
            return status, reply
        s = self.read(self.last[0] if ignored else offer, bytes(reply))
        s.challenge = offer.challenge
        if ignored:
            s.verdicts = [b""] * len(offer.documents)
        else:
            LIES[lie](self, s)
            self.last = offer, reply
        return status, self.write(offer, s)


def honest(forger, s):
    """Tells no lie, which shows that rewriting alone spoils nothing."""


def forge_standing(forger, s):
    if s.stops:
        s.key = STRANGER


def replay(forger, s):
    if s.stops:
        s.challenge = forger.last[0].challenge


def other_asker(forger, s):
    s.asker = bytes(16)


def omit_stop(forger, s):
    s.stops = []


def retract_stop(forger, s):
    """Confirms the stop in the first round after the offer, not the second."""
    if forger.since_offer == 2:
        s.stops = []


def make_up(forger, s):
    """A stranger's account, opened after a restore for the first device."""
    first = made_up_list(s.documents)
    members = Reader(body_of(first)[4 + 32 + 32 + 4 :])
    members.string()
    log_id = members.read(32)
    members.read(4 + 4 + 32 + 4)
    s.restore = b"r" * 16
    opening = forge(OPEN, name(first), log_id + s.restore + array([members.read(16)]))
    s.documents, s.epochs, s.stops = [first, opening], [epoch(name(first))], []


def no_list(forger, s):
    s.documents, s.epochs, s.stops = [], [], []


def add_forgery(forger, s):
    s.documents.append(forge(REVOKE, name(s.documents[0]), bytes(16)))


def hide_revocations(forger, s):
    s.documents, s.stops = [d for d in s.documents if kind(d) != REVOKE], []


def hide_limits(forger, s):
    s.documents = [d for d in s.documents if kind(d) != LIMIT]


def fail_over(forger, s):
    """Shows a stop until the next offer, which reaches a log without it."""
    if forger.since_offer <= 2:
        s.stops = []


def hide_invitations(forger, s):
    s.documents = [d for d in s.documents if kind(d) not in (INVITE, JOIN)]


def locked(lie):
    """The same lie, with a restore as its excuse."""

    def tell(forger, s):
        lie(forger, s)
        s.locked = u32(1)

    return tell


def vanish(forger, s):
    """Shows a first list once, and then seems to be restored without it."""
    if forger.since_offer >= 2 and s.documents:
        no_list(forger, s)
        s.restore = b"r" * 16


def hide_rekeys(forger, s):
    lists = [i for i, d in enumerate(s.documents) if kind(d) == LIST]
    s.documents, s.epochs = s.documents[: lists[1]], [epoch(name(s.documents[0]))]


def bad_acknowledgement(forger, s):
    for e in s.epochs:
        if e.state == WAITING:
            e.seal = s.key.seal("larch-v2 acknowledgement", NO_ID, NO_ID)


def no_receipt(forger, s):
    for e in s.epochs:
        if e.state == ERASED:
            e.seal = NO_SEAL


def keep_old_epoch(forger, s):
    for e in s.epochs:
        if e.state == ERASED:
            e.state = SERVING


def unknown_epoch(forger, s):
    s.epochs.append(epoch(b"e" * 32, WAITING))


LIES = {
    "honest": honest,
    "ignore": honest,
    "forge": forge_standing,
    "replay": replay,
    "other-asker": other_asker,
    "omit-stop": omit_stop,
    "retract-stop": retract_stop,
    "make-up": make_up,
    "no-list": no_list,
    "add-forgery": add_forgery,
    "hide-revocations": hide_revocations,
    "hide-limits": hide_limits,
    "fail-over": fail_over,
    "hide-invitations": hide_invitations,
    "locked-no-list": locked(no_list),
    "locked-hide-revocations": locked(hide_revocations),
    "vanish": vanish,
    "hide-rekeys": hide_rekeys,
    "bad-acknowledgement": bad_acknowledgement,
    "no-receipt": no_receipt,
    "keep-old-epoch": keep_old_epoch,
    "unknown-epoch": unknown_epoch,
}


def tamper(how, path, device):
    saved = path.read_bytes()[:-32]
    r = Reader(saved)
    heading, pin = string(r.string()) + r.read(4 + 16), r.read(32)
    documents = []
    while r.tell() < len(saved):
        documents.append(r.string())
    if how == "replace":
        first = made_up_list(documents)
        documents, pin = [first], name(first)
    claimed = STRANGER.public
    if how == "unsigned":
        claimed = next(d for d in documents if name(d) == pin)[-160:-128]
    documents.append(forge(REVOKE, pin, device, claimed))
    saved = heading + pin + b"".join(map(string, documents))
    path.write_bytes(saved + digest("larch-v1 file", saved))


if __name__ == "__main__":
    tamper(sys.argv[1], pathlib.Path(sys.argv[2]), bytes.fromhex(sys.argv[3]))
