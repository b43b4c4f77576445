# SPDX-License-Identifier: ISC
"""Prints the tables of docs/performance.md. Start it by regress/bench/run."""

import argparse
from pathlib import Path

import adopt
import cpu
import live
import logins
import plot
import quorum
import replace
import rig

SECTIONS = ("logins", "sshd", "larch", "live", "quorum", "bytes", "delay", "adopt", "replace")


def main() -> None:
    parser = argparse.ArgumentParser(prog="regress/bench/run")
    parser.add_argument("--pairs", type=int, default=41, help="of logins, for each median")
    parser.add_argument("--plot", type=Path, help="write the plot of logins here")
    parser.add_argument("sections", nargs="*", help=f"of: {' '.join(SECTIONS)}")
    args = parser.parse_args()
    sections = args.sections or SECTIONS
    if args.pairs < 1 or not set(sections) <= set(SECTIONS):
        parser.error("give a positive number of pairs, and sections from the list")
    few = max(1, args.pairs // 4)

    rig.configure()
    unit = rig.paired(3, rig.x25519_time)[0]
    print(f"One unit, an OpenSSL X25519 operation, takes {unit * 1e6:.1f} µs.")
    if "logins" in sections:
        ratios = logins.loopback(args.pairs)
        if args.plot:
            args.plot.write_text(plot.svg(ratios))
    if "sshd" in sections:
        cpu.sshd(few)
    if "larch" in sections:
        cpu.larch(unit)
    if "live" in sections:
        live.report(few)
    if "quorum" in sections:
        quorum.report(max(1, few // 2), unit)
    if "replace" in sections:
        replace.report()
    if "bytes" in sections:
        logins.wire_bytes()
    if "delay" in sections:
        logins.delayed(few)
    if "adopt" in sections:
        adopt.report()


if __name__ == "__main__":
    main()
