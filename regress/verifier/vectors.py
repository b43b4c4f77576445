# SPDX-License-Identifier: ISC
"""Checks the vectors of PROTOCOL.larch, section 9.6, and then spoiled copies.

This folder is written from that document alone, to show that it gives every
byte. Where the two disagree, mend the document: do not copy from the C.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from math import lcm
from pathlib import Path

import proofs
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.hashes import SHA256
from notation import (
    FIELD,
    Commitments,
    G,
    H,
    Paillier,
    Point,
    Reader,
    Rejected,
    archive_subkey,
    challenge,
    combine,
    encode,
    integer,
    is_prime,
    product,
    q,
    require,
    units,
    unseal,
    wire,
)

Values = dict[str, Reader]
NAME_KEY, NOTE_KEY = 0x40, 0x30


def load(path: Path) -> dict[str, bytes]:
    lines = (line for line in path.read_text().splitlines() if not line.startswith("#"))
    paragraphs = (text.split() for text in "\n".join(lines).split("\n\n"))
    return {words[0]: bytes.fromhex("".join(words[1:])) for words in paragraphs if words}


def check_entry(v: Values, k: bytes, device_id: bytes) -> Point:
    """Section 9.2. Returns the public key that the entry gives."""
    key = H("larch-v2 entry key", archive_subkey(k, NAME_KEY), device_id)
    nonce = v["entry"].take("nonce", 24)
    plain = unseal(key, nonce, b"", v["entry"].take("sealed", 211), "the entry")
    require(nonce == H("larch-v2 entry nonce", key, plain)[:24], "the entry's nonce")
    entry = Reader(plain)
    require(entry.take("version and type", 2) == b"\1\2", "the entry is of a plain key")
    K0 = entry.point("K0")
    require(entry.take("NAME", 128) == b"example".ljust(128, b"\0"), "the entry's name")
    vouch = H("larch-v2 vouch", device_id, v["entry"].data)
    require(v["vouch"].take("digest", 32) == vouch, "what the owner signs")
    return combine((1, K0), (integer(H("larch-v2 key name", plain)), G))


def check_query(
    query: Reader, prefix: tuple[bytes, bytes], key: Paillier, log: Commitments, *points: Point
) -> int:
    """Section 9.5, from public values alone. The prefix is the context and mu. Returns S."""
    C1, U, A = points
    S, P, e = query.integer("S", 768), query.integer("P", 384), query.integer("e", 16)
    z1, z2, z3, z4, z5 = (
        query.integer(f"z{i}", width) for i, width in enumerate((152, 80, 200, 152, 32), 1)
    )
    require(units(key.N**2, S) and units(log.M, P), "S and P are units")
    require(z5 < q, "z5 is below q")
    first = log.first_message(z1, z2, z3, P, e)
    D = wire(key.encrypt(z1, z4, (key.E, z2), (S, -e)), 768)
    V1 = encode(combine((z2, C1), (-z5, G)))
    V2 = encode(combine((z2, U), (-z1, G), (-z5, A)))
    transcript = (wire(S, 768), wire(P, 384), first, D, V1, V2)
    require(e == challenge("larch-v2 sig", *prefix, *transcript), "the query's challenge")
    return S


def check_commitment_key(secret: Reader, log: Commitments) -> None:
    require(Commitments.read(secret) == log, "the commitment key is the offer's")
    for field, S in ("l1", log.S1), ("l2", log.S2):
        require(product(log.M, (log.T, secret.integer(field, 32))) == S, f"T^{field}")


@cache
def are_factors(N: int, p: int, p2: int) -> bool:
    """That they are tough cannot be seen without the factors of p - 1."""
    sizes = p.bit_length() == p2.bit_length() == 1536
    return p * p2 == N and sizes and (p % 8, p2 % 8) == (3, 7) and is_prime(p) and is_prime(p2)


def check_paillier_key(secret: Reader, key: Paillier, context: bytes, x: int) -> int:
    """Returns Carmichael's function of N."""
    p, p2 = secret.integer("p", 192), secret.integer("p'", 192)
    require(are_factors(key.N, p, p2), "p and p' are the primes of N")
    require(secret.integer("inverse", 384) == pow(p2, -2, p * p), "1/p'^2")
    power = key.rho
    for i in range(5):
        require(secret.integer(f"power {i}", 768) == power, "the powers of rho")
        power = proofs.power(key.N**2, (power, 1 << 256))
    padded, beta = secret.integer("x'", 40), secret.integer("beta", 40)
    require(padded % q == x and padded // q < 1 << 64, "x' is x, padded")
    require(key.encrypt(padded, beta) == key.E, "E holds x'")
    require(secret.take("context", 32) == context, "the key's context")
    return lcm(p - 1, p2 - 1)


def decrypt(S: int, N: int, order: int) -> int:
    """As in Paillier's paper, with both primes, though the log uses one."""
    m = (proofs.power(N * N, (S, order)) - 1) // N * pow(order, -1, N) % N
    return m - N if m > N // 2 else m


def check_ecdsa(public: Point, h: bytes, r: int, s: int) -> None:
    key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), encode(public))
    try:
        key.verify(utils.encode_dss_signature(r, s), h, ec.ECDSA(utils.Prehashed(SHA256())))
    except InvalidSignature:
        raise Rejected("the signature verifies") from None


def check(values: dict[str, bytes]) -> Values:
    """Raises Rejected, or returns the readers, which know the fields."""
    v = {name: Reader(data) for name, data in values.items()}
    log_id, device_id = v["log-id"].take("id", 32), v["device-id"].take("id", 16)
    k = v["archive-key"].take("k", 16)
    x, y, k0 = (v[name].integer(name, 32) for name in ("x", "y", "k0"))

    a = integer(H("larch-v2 archive secret", k)) % q
    signer = v["signer"]
    require(signer.take("logs", 32) == H("larch-v2 logs", log_id), "the signer's logs")
    require(signer.take("device id", 16) == device_id, "the signer's device")
    A, X = signer.point("A"), signer.point("X")
    require(A == combine((a, G)) and X == combine((x, G)), "A = aG and X = xG")
    public = v["public-key"].point("point")
    require(public == combine((1, X), (y, G)), "the public key is X + yG")
    require(public == check_entry(v, k, device_id), "the entry gives the public key")

    R0, claim = v["R0"].point("point"), v["claim"]
    require(R0 == combine((k0, G)), "R0 = k0 G")
    C1, C2, note = claim.point("C1"), claim.point("C2"), claim.take("note", 114)
    h, R1 = claim.take("h", 32), claim.point("R1")
    require(public == combine((1, X), (1, C2), (-a, C1)), "the record names the public key")
    n = H("larch-v2 note", encode(C1), encode(C2))
    said = unseal(archive_subkey(k, NOTE_KEY), n[:24], device_id + bytes(4) + n, note, "the note")
    require(said == b"\1" + bytes(32) + b"\5" + b"alice".ljust(64, b"\0"), "a login as alice")
    mu = H("larch-v2 mu", signer.data, claim.data, encode(R0))
    require(v["mu"].take("mu", 32) == mu, "mu")
    digest = H("larch-v2 record", encode(C1) + encode(C2) + mu, note)
    require(v["record-digest"].take("digest", 32) == digest, "the record's digest")
    r = integer(encode(combine((integer(mu), R1)))[1:33]) % q
    require(r != 0 and integer(h) % q != 0, "neither r nor h is 0")
    require(v["r"].integer("r", 32) == r, "r = x(mu R1)")
    check_ecdsa(public, h, r, v["s"].integer("s", 32))

    context, key, log = proofs.setup(log_id, device_id, v["ask"], v["offer"])
    U = combine((1, C2), (integer(h) * pow(r, -1, q), G))
    S = check_query(v["query"], (context, mu), key, log, C1, U, A)

    check_commitment_key(v["commitment-key"], log)
    plaintext = decrypt(S, key.N, check_paillier_key(v["paillier-key"], key, context, x))
    require(abs(plaintext) < 1 << 1218, "the plaintext is small")
    require(v["answer"].integer("answer", 32) == plaintext * pow(k0, -1, q) % q, "the answer")

    for name, reader in v.items():
        require(reader.offset == len(reader.data), f"every byte of {name} is checked")
    return v


def spoiled(readers: Values) -> Iterator[tuple[str, str, bytes]]:
    """Flips each field's last bit, or negates a point so that it stays on the curve."""
    for name, reader in readers.items():
        for field, end in reader.ends.items():
            data = bytearray(reader.data)
            if field in reader.points:
                data[end - 32 : end] = wire(FIELD - integer(reader.data[end - 32 : end]), 32)
            else:
                data[end - 1] ^= 1
            yield name, field, bytes(data)


def judge(values: dict[str, bytes], rules: Callable[[dict[str, bytes]], Values]) -> None:
    """Exits unless the rules accept the values, and no spoiled copy of them."""
    try:
        readers = rules(values)
    except Rejected as rule:
        sys.exit(f"the vectors break a rule: {rule}")
    for name, field, data in spoiled(readers):
        try:
            rules(values | {name: data})
        except Rejected as rule:
            print(f"{name}, {field}: rejected by the rule: {rule}")
        else:
            sys.exit(f"{name} was accepted with a spoiled {field}")


if __name__ == "__main__":
    judge(load(Path(sys.argv[1])), check)
