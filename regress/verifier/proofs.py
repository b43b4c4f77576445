# SPDX-License-Identifier: ISC
"""The set-up of live signing and its proofs: PROTOCOL.larch, 9.3 and 9.4.

These see only what is sent. Each raises Rejected, or returns if all is well.
The slow steps are cached, as a spoiled copy leaves most of them unchanged.
"""

from functools import cache

from notation import (
    Commitments,
    H,
    Paillier,
    Reader,
    challenge,
    has_small_factor,
    is_prime,
    jacobi,
    number,
    product,
    require,
    rfc3526_prime,
    units,
    wire,
)

ROUNDS = 128
power = cache(product)


def df(proof: Reader, context: bytes, parameters: Commitments) -> None:
    e = proof.take("DF e", 32)
    z = [proof.integer("DF z", 41) for _ in range(ROUNDS)]
    M, T, S1, S2 = parameters
    require(M.bit_length() == 3072 and M % 2 == 1, "DF: M is odd, of 3072 bits")
    require(power(M, (2, M - 1)) != 1 or not is_prime(M), "DF: M is not prime")
    require(units(M, T, S1, S2), "DF: T, S1 and S2 are units")
    require(max(z) < 1 << 321, "DF: each z is short")
    bits = int.from_bytes(e, "little")
    first = []
    for i in range(ROUNDS):
        e1, e2 = bits >> 2 * i & 1, bits >> 2 * i + 1 & 1
        first.append(wire(power(M, (T, z[i])) * power(M, (S1, -e1), (S2, -e2)) % M, 384))
    require(e == H("larch-v2 df", context, *first), "DF: the challenge")


def mod(proof: Reader, context: bytes, N: int, rho0: int) -> None:
    require(N.bit_length() == 3072 and N % 4 == 1, "MOD: N is 1 modulo 4, of 3072 bits")
    w = power(N, (2, N))
    require(w != 2 or not is_prime(N), "MOD: N is not prime")
    require(not has_small_factor(N), "MOD: N has no factor below 2^16")
    require(jacobi(2, N) == -1, "MOD: (2/N) is -1")
    require(units(N, rho0), "MOD: rho0 is a unit")
    ys = [number("larch-v2 mod", context, i, N) for i in range(ROUNDS)]
    for y in ys:
        a, b = proof.integer("MOD a", 1), proof.integer("MOD b", 1)
        x = proof.integer("MOD x", 384)
        require(a <= 1 and b <= 1 and units(N, x), "MOD: a and b are bits, and x is a unit")
        require(power(N, (x, 4)) == (-1) ** a * w**b * y % N, "MOD: the fourth root")
    for y in ys[:8]:
        z = proof.integer("MOD z", 384)
        require(units(N, z) and power(N, (z, N)) == y, "MOD: the Nth root")


def fac(proof: Reader, context: bytes, N: int) -> None:
    d = rfc3526_prime()
    g, h = (number("larch-v2 fac generator", bytes(32), i, d) ** 2 % d for i in (0, 1))
    P, Q = proof.integer("FAC P", 512), proof.integer("FAC Q", 512)
    e = proof.integer("FAC e", 16)
    z1, z2 = proof.integer("FAC z1", 216), proof.integer("FAC z2", 216)
    y1, y2 = proof.integer("FAC y1", 56), proof.integer("FAC y2", 56)
    w = proof.integer("FAC w", 248)
    require(all(v < d and jacobi(v, d) == 1 for v in (P, Q)), "FAC: P and Q are squares")
    require(max(z1, z2) < N >> 1344, "FAC: z1 and z2 are below L")
    A = power(d, (g, z1), (h, y1), (P, -e))
    B = power(d, (g, z2), (h, y2), (Q, -e))
    C = power(d, (Q, z1), (h, w), (g, -e * N))
    transcript = (wire(v, 512) for v in (P, Q, A, B, C))
    require(e == challenge("larch-v2 fac", context, *transcript), "FAC: the challenge")


def enc(proof: Reader, context: bytes, key: Paillier, device: Commitments, z3_width: int) -> None:
    P, e = proof.integer("ENC P", 384), proof.integer("ENC e", 16)
    z1, z2 = proof.integer("ENC z1", 64), proof.integer("ENC z2", 64)
    z3 = proof.integer("ENC z3", z3_width)
    require(units(key.N**2, key.E) and units(device.M, P), "ENC: E and P are units")
    first = device.first_message(z1, z2, z3, P, e)
    D = wire(key.encrypt(z1, z2, (key.E, -e)), 768)
    require(e == challenge("larch-v2 enc", context, wire(P, 384), first, D), "ENC: the challenge")


def setup(
    log_id: bytes, device_id: bytes, ask: Reader, offer: Reader
) -> tuple[bytes, Paillier, Commitments]:
    """Checks both messages. Returns the context and the log's parameters."""
    device = Commitments.read(ask)
    ask_context = H("larch-v2 ask", log_id, device_id, ask.data[: ask.offset])
    df(ask, ask_context, device)

    N, rho0, E = offer.integer("N", 384), offer.integer("rho0", 384), offer.integer("E", 768)
    log = Commitments.read(offer)
    context = H("larch-v2 offer", ask_context, offer.data[: offer.offset])
    mod(offer, context, N, rho0)
    fac(offer, context, N)
    df(offer, context, log)
    key = Paillier(N, rho0, power(N * N, (rho0, 2 * N)), E)
    enc(offer, context, key, device, 416)
    return context, key, log
