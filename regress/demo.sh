# SPDX-License-Identifier: ISC
# contrib/demo shows what it claims to.

tid="demo"

$TOP/contrib/demo $PREFIX >$OBJ/demo.out 2>&1 ||
    fatal "the demo failed: $(cat $OBJ/demo.out)"

for text in "Accepted publickey for $USER" "| Accepted psipk for $USER" \
    "log: Accepted psipk for $USER" "[0-9] .*payroll" "Permission denied" \
    "[0-9]  *dealt  " "[0-9]  *live  " \
    "one of three logs down: Accepted psipk"; do
	grep -q "$text" $OBJ/demo.out || fail "missing: $text"
done
grep '|.*SHA256' $OBJ/demo.out && fail "the psipk column names a key"
sed -n "/operator sees/,/^Once/p" $OBJ/demo.out | grep payroll &&
    fail "the operator sees the name"
