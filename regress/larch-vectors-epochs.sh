# SPDX-License-Identifier: ISC

tid="a writer that follows PROTOCOL.larch gives the vectors of an account"

/usr/bin/python3 -B "$SRC/verifier/documents.py" >$OBJ/vectors ||
    fatal "the writer failed"
cmp $OBJ/vectors "$SRC/unittests/epochs/testdata/vectors" ||
    fail "the vectors differ"
