# SPDX-License-Identifier: ISC
"""Checks the vectors of signing with a quorum, and then spoiled copies.

The arguments are the vectors of live signing, which give the set-up and the
keys, and those of the quorum. Like the rest of this folder, it follows
PROTOCOL.larch and shares no code with the product.
"""

import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

import proofs
import vectors
from notation import Commitments, G, H, Paillier, Reader, combine, encode, integer, q, require, wire

QUORUM = (0, 2)


class Setup(NamedTuple):
    """What the vectors of live signing fix."""

    values: dict[str, bytes]
    context: bytes
    key: Paillier
    log: Commitments
    device: Commitments
    order: int

    @classmethod
    def read(cls, values: dict[str, bytes]) -> "Setup":
        ask, offer, secret = (Reader(values[name]) for name in ("ask", "offer", "paillier-key"))
        context, key, log = proofs.setup(values["log-id"], values["device-id"], ask, offer)
        order = vectors.check_paillier_key(secret, key, context, integer(values["x"]))
        return cls(values, context, key, log, Commitments.read(Reader(values["ask"])), order)


def weight(i: int) -> int:
    (j,) = set(QUORUM) - {i}
    return (j + 1) * pow(j - i, -1, q)


def check(setup: Setup, values: dict[str, bytes]) -> vectors.Values:
    v = {name: Reader(data) for name, data in values.items()}
    signer, claim, N = v["signer"], v["claim"], setup.key.N
    ids = [v["log-ids"].take(f"id {i}", 32) for i in range(3)]
    require(signer.take("logs", 32) == H("larch-v2 logs", *ids), "the signer's logs")
    require(signer.take("device id", 16) == setup.values["device-id"], "the signer's device")
    A, X = signer.point("A"), signer.point("X")
    place = v["epoch"].take("id", 32), v["batch"].take("id", 32), v["index"].take("index", 4)
    pad_key = v["pad-key"].take("key", 32)

    R0 = v["nonce-0"].point("R0")
    require(v["nonce-2"].point("R0") == R0, "the logs agree on R0")
    kappa = {i: v[f"kappa-{i}"].integer("share", 32) for i in QUORUM}
    sigma = {i: v[f"sigma-{i}"].integer("share", 32) for i in QUORUM}
    for shares, point in (kappa, G), (sigma, X):
        total = sum(weight(i) * shares[i] for i in QUORUM)
        require(combine((total, R0)) == point, "kappa R0 = G and sigma R0 = X")

    C1, C2, _ = claim.point("C1"), claim.point("C2"), claim.take("note", 114)
    h, R1 = claim.take("h", 32), claim.point("R1")
    mu = H("larch-v2 mu", signer.data, claim.data, encode(R0))
    r = integer(encode(combine((integer(mu), R1)))[1:33]) % q
    require(v["r"].integer("r", 32) == r, "r = x(mu R1)")
    public = Reader(setup.values["public-key"]).point("point")
    vectors.check_ecdsa(public, h, r, v["s"].integer("s", 32))
    U = combine((1, C2), (integer(h) * pow(r, -1, q), G))

    def pad(source: int, target: int) -> int:
        halves = (bytes([source, target, b]) for b in (0, 1))
        return integer(b"".join(H("larch-v2 pad", pad_key, *place, mu, x) for x in halves)) % q

    for i, j in QUORUM, QUORUM[::-1]:
        nonce, share = v[f"nonce-{i}"], v[f"share-{i}"]
        key = setup.key._replace(E=nonce.integer("E", 768))
        context = H("larch-v2 presignature", setup.context, *place, encode(R0), wire(key.E, 768))
        proofs.enc(nonce, context, key, setup.device, 112)
        ratio = vectors.decrypt(key.E, N, setup.order)
        require(ratio * kappa[i] % q == sigma[i] and ratio < 1 << 320, "E holds sigma/kappa")
        S = vectors.check_query(v[f"query-{i}"], (context, mu), key, setup.log, C1, U, A)
        p = kappa[i] * vectors.decrypt(S, N, setup.order) + pad(j, i)
        require(share.integer("p", 32) == p % q, "the padded answer")
        for k in range(5):
            require(share.integer(f"pad {k}", 32) == (pad(i, j) if k == j else 0), "the pads")

    for name, reader in v.items():
        require(reader.offset == len(reader.data), f"every byte of {name} is checked")
    return v


if __name__ == "__main__":
    live, ours = (vectors.load(Path(path)) for path in sys.argv[1:])
    vectors.judge(ours, partial(check, Setup.read(live)))
