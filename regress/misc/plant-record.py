# SPDX-License-Identifier: ISC
"""Adds records to a log's SQLite database, as its dishonest operator could.

    plant-record.py LOG-DB junk COUNT
    plant-record.py LOG-DB CHANGE OTHER-DB NUMBER

The second form copies the other log's record with that number. CHANGE is mu,
ciphertext, note, time or nothing. The log must have one device, whose hash
chain stays sound.
"""

import hashlib
import os
import sqlite3
import struct
import sys

POINT, MU = 65, 32
FLIPPED = {"ciphertext": 2 * POINT - 1, "mu": 2 * POINT, "note": 2 * POINT + MU}


def digest(*fields):
    return hashlib.sha256(b"".join(struct.pack(">I", len(f)) + f for f in fields)).digest()


def copied(change, other, number):
    query = "SELECT body, signed, address FROM records WHERE seq = ?"
    body, time, address = sqlite3.connect(other).execute(query, (number,)).fetchone()
    body = bytearray(body)
    if change in FLIPPED:
        body[FLIPPED[change]] ^= 1
    elif change == "time":
        time, address = 1000000000, address[:12] + bytes([192, 0, 2, 1])
    return bytes(body), time, address


def main(path, change, *args):
    if change == "junk":
        records = [(os.urandom(276), 1000000000, bytes(16)) for _ in range(int(args[0]))]
    else:
        records = [copied(change, *args)]
    db = sqlite3.connect(path, timeout=60)
    db.execute("BEGIN IMMEDIATE")
    ((device, count, head),) = db.execute("SELECT number, records, head FROM devices")
    for body, time, address in records:
        count += 1
        fields, note = body[: 2 * POINT + MU], body[2 * POINT + MU :]
        record = digest(b"larch-v2 record", fields, note)
        head = digest(b"larch-v1 chain", head, record, struct.pack(">Q", time), address)
        db.execute(
            "INSERT INTO records (device, seq, presignature, signed, nonce, name, note, address,"
            " kind, body) VALUES (?, ?, 0, ?, x'', x'', x'', ?, 1, ?)",
            (device, count, time, address, body),
        )
    db.execute("UPDATE devices SET records = ?, head = ?", (count, head))
    db.commit()


main(*sys.argv[1:])
