# SPDX-License-Identifier: ISC

tid="enrolment"

. "$SRC/lib/larch.sh"

enroll() {
	ssh-larch enroll --json "$@"
}

new_home() {
	LARCH_HOME=$OBJ/$1/nested/larch
	invitation=$(larch_invite)
}

# The code that the last command showed opens an account with just one device.
code_is_valid() {
	CODE=$(json_field recovery_code <"$1")
	same "$_what: devices" "$(ssh-larch status --json | json_field device)" \
	    "$(as_owner devices --json | json_field device)"
	larch_register key "$LARCH_HOME/key"
	signs "$_what: signing" "${LARCH_HOME#"$OBJ"/}/key"
}

start_log
start_liar

new_home plain
fails "status before enrolment" ssh-larch status
said "ssh-larch enroll"
fails "a mistyped invitation" enroll "$(echo "$invitation" | tr 2-8 3-9)"
said typo
fails "half an invitation" enroll "$(echo "$invitation" | cut -c1-60)"
said "part of it is missing"
fails "no presignatures" enroll --presignatures 0 "$invitation"
fault /v2/enroll lose
# shellcheck disable=SC2046 # as if pasted from a wrapped mail
works "an invitation in pieces and capitals, with a word after it" \
    enroll $(echo "$invitation" | tr '[:lower:]' '[:upper:]' | fold -w 50) Bye
said '"presignatures":0' '"live":true'
code_is_valid "$SAID"
same "files that others can read" "" \
    "$(find "$OBJ/plain" -perm /077 ! -name '*.pub')"
! grep -rqF "$(echo "$CODE" | cut -d- -f20-22)" "$LARCH_HOME" ||
    fail "the recovery code is stored"

before=$(cksum <"$LARCH_HOME/device")
fails "enrolling over a device" enroll "$(larch_invite)"
said "already enrolled"
same "its state" "$before" "$(cksum <"$LARCH_HOME/device")"
LARCH_HOME=$OBJ/second
fails "a used invitation" enroll "$invitation"
said "$LOG_URL" "has been used" "new one"
fails "a recovery code as the invitation" enroll "$CODE"
said "That is a recovery code"

new_home shared
mkdir -p "$LARCH_HOME"
echo mine >"$LARCH_HOME/new"
for file in log keys sent; do
	echo mine >"$LARCH_HOME/$file"
	fails "a folder with the user's own $file" enroll "$invitation"
	said "$LARCH_HOME/$file already exists"
	mv "$LARCH_HOME/$file" "$LARCH_HOME/my-$file"
done
fault /v1/chunk lose
works "a folder with other files, at a terminal" on_terminal \
    "ssh-larch enroll --presignatures 3000 $invitation" "recoverable?" ""
said "Dealing presignatures [" "Setting up live signing [" "shown only this once"
same "presignatures" 3000 "$(presignatures_left)"
same "those files" "mine mine mine mine" \
    "$(cat "$LARCH_HOME/new" "$LARCH_HOME"/my-* | xargs)"

# One enrolment meets every mishap in turn, as each set-up takes seconds.
new_home unlucky
for step in "v2/enroll stall" "v1/batch stall" "v1/chunk stall" \
    "v2/live/ask swallow" "v2/confirm swallow"; do
	fault "/$step"
	kill_when_held ssh-larch enroll --json --presignatures 100 "$invitation"
done
void_code=$(json_field recovery_code <"$SAID")
[ -n "$void_code" ] || fail "the log got the list before the user got the code"
: >"$LIAR/requests"
! enroll "$invitation" >/dev/full 2>&1 || fail "enrolled with an unseen code"
! grep -q /v2/confirm "$LIAR/requests" || fail "the log got an unseen code's list"
fault /v2/confirm lose
works "again, with a lost reply" enroll --presignatures 100 "$invitation"
said "is void"
code_is_valid "$SAID"
CODE=$void_code
fails "the code of the interrupted run" as_owner devices

new_home confirmed
fault /v2/confirm stall
kill_when_held ssh-larch enroll --json "$invitation"
cp "$SAID" "$OBJ/shown"
fails "status of an interrupted enrolment" ssh-larch status
said "interrupted"
works "again after the log confirmed it" enroll "$invitation"
said "code that it showed is valid"
code_is_valid "$OBJ/shown"

new_home lies
# Those are in X, in the proof and in the device's id.
for byte in 10 70 -5; do
	fault /v2/enroll flip $byte
	fails "a false proof of x, byte $byte" enroll "$invitation"
	said "did not prove"
done
for byte in 10 50 -1; do
	fault /v1/identity flip $byte
	: >"$LIAR/requests"
	fails "a false identity, byte $byte" enroll "$invitation"
	said "$LOG_URL" "another key"
	same "requests" /v1/identity "$(cut -d' ' -f1 "$LIAR/requests")"
done
stop_log
