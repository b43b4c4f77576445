# SPDX-License-Identifier: ISC
# Shared by the tests of replacements, which work in $LARCH_HOME.

# enroll_recoverable INVITATION...: sets $DEVICE and $CODE.
enroll_recoverable() {
	ssh-larch enroll --json --recoverable --label laptop "$@" \
	    >"$OBJ/enrolled" || fatal "cannot enrol"
	DEVICE=$(json_field device <"$OBJ/enrolled")
	CODE=$(json_field recovery_code <"$OBJ/enrolled")
}

# replace DEVICE: under the old label, as on a machine of that name.
replace() {
	here replace --yes --label laptop -N '' \
	    ${SUPPLY:+--presignatures "$SUPPLY"} "$1"
}

# start_replace DEVICE: the same in the background, until $LIAR holds a request.
start_replace() {
	echo "$CODE" >"$OBJ/code"
	setsid ssh-larch replace --owner --yes --label laptop -N '' \
	    ${SUPPLY:+--presignatures "$SUPPLY"} "$1" \
	    <"$OBJ/code" >"$OBJ/replacing" 2>&1 &
	REPLACING=$!
	eventually test -e "$LIAR/held" ||
	    fatal "nothing held: $(cat "$OBJ/replacing")"
}

# kill_replace DEVICE PATH FAULT [TYPE]: kills it at that request to $LIAR.
kill_replace() {
	_device=$1
	shift
	verbose "$tid: killed at $*"
	fault "$@"
	start_replace "$_device"
	kill -9 -"$REPLACING"
	wait "$REPLACING" 2>/dev/null
	fault
}

this_device() {
	ssh-larch status --json 2>/dev/null | json_field device
}

# same_key OLD NEW: both files, and both .pub files, have one public key.
same_key() {
	same "the key in $2" "$($SSHKEYGEN -y -f "$OBJ/$1")" \
	    "$($SSHKEYGEN -y -f "$OBJ/$2")"
	cmp -s "$OBJ/$1.pub" "$OBJ/$2.pub" || fail "$2.pub differs"
}

no_key_files() {
	same "$1: key files" "" "$(find "$LARCH_HOME" -name '*.pub')"
}
