# SPDX-License-Identifier: ISC
"""Writes an account on three logs, in the formats of PROTOCOL.larch, sections 7 and 8.2.

Its output is regress/unittests/epochs/testdata/vectors, which the C code must accept.
Each key's seed is one byte repeated, and every nonce is zeros.
"""

import base64
from collections.abc import Sequence

from nacl.signing import SigningKey
from notation import H, wire

LIST, SWITCH, INVITE, FREEZE, THAW, DEPART, RECEIPTS, CLOSE = 1, 2, 3, 10, 11, 12, 13, 14
SERVING, ERASED, REFUSED, PENDING = 0, 2, 3, 4
NOTHING, NO_SEAL = bytes(32), bytes(96)
ARCHIVE_LEN, POINT_LEN = 65 + 47 + 160, 65

OWNER, HEIR, ONE_USE = (SigningKey(bytes([n]) * 32) for n in (1, 2, 3))
LAPTOP = b"\1" + bytes(15)


def u32(n: int) -> bytes:
    return wire(n, 4)


def array(items: Sequence[bytes]) -> bytes:
    return u32(len(items)) + b"".join(items)


def log_key(log: str) -> SigningKey:
    return SigningKey(log.encode() * 32)


def log_id(log: str) -> bytes:
    return H("larch-v1 log id", bytes(log_key(log).verify_key))


def host(log: str) -> bytes:
    return f"{log.lower()}.example".encode()


def seal(log: str, label: str, *arguments: bytes) -> bytes:
    key = log_key(log)
    return bytes(key.verify_key) + key.sign(H(label, *arguments)).signature


def gone_seal(log: str, lists: list[bytes]) -> bytes:
    return seal(log, "larch-v2 gone", H("larch-v2 gone epochs", b"".join(sorted(lists))))


def document(
    name: str, kind: int, epoch: bytes, body: bytes, *keys: SigningKey, evidence: bytes = b""
) -> bytes:
    """Prints the document, and returns its id."""
    signed = u32(1) + u32(kind) + epoch + bytes(16) + body
    signed += b"".join(bytes(key.verify_key) for key in keys)
    digest = H("larch-v2 document", signed)
    print(name, (signed + evidence + b"".join(key.sign(digest).signature for key in keys)).hex())
    return digest


def list_body(
    number: int,
    previous: bytes,
    logs: str,
    drops: Sequence[bytes] = (),
    closure: bytes = NOTHING,
    freezes: Sequence[bytes] = (),
    departures: Sequence[bytes] = (),
    cuts: Sequence[bytes] = (),
) -> bytes:
    urls = {log: b"https://" + host(log) for log in logs}
    member = LAPTOP + u32(1) + u32(0) + bytes(16 + POINT_LEN + ARCHIVE_LEN) + u32(0)
    return b"".join(
        [
            u32(number) + previous + log_id("A"),
            array([u32(len(url)) + url + log_id(log) + u32(0) for log, url in urls.items()]),
            array(drops) + closure + array([member]) + array(freezes) + array(departures),
            array(cuts) + array([]) + bytes(60) + u32(0),
        ]
    )


def armor(word: str, data: bytes, group: int) -> str:
    data += H("larch-v1 checksum", word.encode(), data)[:4]
    crockford = str.maketrans(
        "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "0123456789abcdefghjkmnpqrstvwxyz", "="
    )
    digits = base64.b32encode(data).decode().translate(crockford)
    return "-".join([word, *(digits[i : i + group] for i in range(0, len(digits), group))])


def address(log: str) -> bytes:
    return bytes([len(host(log))]) + host(log)


def token(epoch: bytes, log: str) -> bytes:
    key = H("larch-v2 invitation token", b"\x09" * 20, epoch)
    return H("larch-v2 token for a log", key, log_id(log))[:16]


def account() -> bytes:
    """Prints the documents and A's standing, and returns the first list's id."""
    first = document("first-list", LIST, NOTHING, list_body(1, NOTHING, "ABC"), OWNER, OWNER)
    body = bytes(ONE_USE.verify_key) + array([H("larch-v1 token", token(first, x)) for x in "ABC"])
    document("invite", INVITE, first, body + wire(1900000000, 8) + bytes(ARCHIVE_LEN), OWNER)
    freeze = document("freeze", FREEZE, first, LAPTOP + u32(2), OWNER)
    rival = document("rival-list", LIST, first, list_body(2, first, "ABE"), OWNER, ONE_USE)

    body = list_body(3, rival, "ABD", drops=[rival], freezes=[LAPTOP + freeze + u32(2)])
    epoch = document("list", LIST, first, body, OWNER, HEIR)
    transcript = b"\5" * 32
    evidence = array([seal(log, "larch-v2 acknowledgement", epoch, transcript) for log in "ABD"])
    evidence += array([ONE_USE.sign(H("larch-v2 drop", epoch)).signature])
    switch = document("switch", SWITCH, first, epoch + transcript, OWNER, HEIR, evidence=evidence)
    receipts = [seal(log, "larch-v2 receipt", switch) for log in "AC"]
    document("receipts", RECEIPTS, epoch, switch + array(receipts), HEIR)
    document("thaw", THAW, epoch, freeze, HEIR)
    legacy = log_id("C") + u32(2) + b"\6" * 32
    document("depart", DEPART, epoch, legacy, HEIR)
    gone = gone_seal("A", [first, rival])
    close = document("close", CLOSE, epoch, array([gone + array(sorted([first, rival]))]), HEIR)
    cut = LAPTOP + log_id("A") + u32(1) + wire(7, 8) + b"\7" * 32 + wire(1900000000, 8) + wire(5, 8)
    body = list_body(4, epoch, "A", closure=close, departures=[legacy], cuts=[cut])
    last = document("next-list", LIST, epoch, body, HEIR, HEIR)

    epochs = [
        last + u32(PENDING) + u32(0) + NOTHING + NO_SEAL,
        epoch + u32(SERVING) + u32(0) + NOTHING + NO_SEAL,
        rival + u32(REFUSED) + u32(0) + NOTHING + NO_SEAL,
        first + u32(ERASED) + u32(0) + switch + receipts[0],
    ]
    signed = u32(11) + u32(0) + bytes(8 + 16) + array(epochs) + array([]) + gone
    subject = H("larch-v2 account", LAPTOP, b"\7" + bytes(31), signed)
    print("standing", (signed + seal("A", "larch-v2 standing", subject)).hex())
    return first


def codes(epoch: bytes) -> None:
    data = b"\2" + log_id("A") + b"\x08" * 20 + b"\3" + b"".join(map(address, "ABD"))
    print("recovery-code", armor("larch-recovery", data, 5))
    data = b"\2\3" + b"".join(address(log) + log_id(log) for log in "ABC") + b"\x09" * 20 + epoch
    print("invitation", armor("larch-invite", data, 4096))
    print("token", token(epoch, "B").hex())
    print("logs", H("larch-v2 logs", *map(log_id, "ABC")).hex())


if __name__ == "__main__":
    codes(account())
