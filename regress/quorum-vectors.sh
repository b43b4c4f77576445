# SPDX-License-Identifier: ISC

tid="a second verifier accepts the vectors of signing with a quorum"

data=$SRC/unittests/quorum/testdata
/usr/bin/python3 -B "$SRC/verifier/quorum.py" "$data/setup" "$data/vectors" ||
    fail "the verifier failed"
