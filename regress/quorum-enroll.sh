# SPDX-License-Identifier: ISC

tid="enrolment with several logs"

. "$SRC/lib/quorum.sh"

export LARCH_TIMEOUT=120
start_logs 1 2 3
one=$(invitations 1) two=$(invitations 2) three=$(invitations 3)
enroll() {
	ssh-larch enroll --presignatures "$SUPPLY" "$@"
}

# These same invitations are used below, so none of this has spent one.
fails "two logs" enroll "$one" "$two"
said "1, 3 or 5" "No invitation was spent"
fails "one invitation twice" enroll "$one" "$two" "$one"
said "$(url_of 1) is there twice"
fails "one log under two names" enroll "$one" "$two" \
    "$(operator_of 2 invite --url "https://localhost:$((PORT + 2))")"
said "is there twice"
fails "six invitations" enroll "$one" "$two" "$three" "$one" "$two" "$three"
said "1, 3 or 5"
fails "a typo in the second" enroll "$one" "${two%??????}" "$three"
said typo "invitation 2"
fails "too large a supply" ssh-larch enroll --presignatures 20001 \
    "$one" "$two" "$three"
said 20000
[ ! -e "$LARCH_HOME" ] || fail "a refusal made the folder"

# The logs that answered keep their invitations for this folder's key.
stop_logs 3
fails "a log that is down" enroll "$one" "$two" "$three"
said "$(url_of 3)"
unsaid larch-recovery
start_logs 3

# Log 3 is cut off once it has made its share, so two logs confirm.
LIAR=$OBJ/liar
mkdir "$LIAR"
fault /v2/confirm swallow
python3 "$SRC/misc/lying-log.py" $((PORT + 4)) $((PORT + 3)) \
    "$OBJ/log3/tls.pem" "$LIAR" 2>"$LIAR/out" &
eventually answers $((PORT + 4)) || fatal "no relay: $(cat "$LIAR/out")"
three=$(operator_of 3 invite --url "$(url_of 4)")
# shellcheck disable=SC2046 # as if pasted from a wrapped mail
kill_when_held ssh-larch enroll --json --presignatures "$SUPPLY" \
    $(printf '%s\n' "$one" "$two" "$three" | fold -w 50)
CODE=$(json_field recovery_code <"$SAID")
DEVICE=$(json_field device <"$SAID")
same "the documented fields" "$(url_of 1) $SUPPLY true" "$(for field in log \
    presignatures live; do json_field $field <"$SAID"; done | xargs)"
[ ${#CODE} -lt 240 ] || fail "the code has ${#CODE} characters"
fails "a key before the end" ssh-larch register early -N ''
said interrupted
fails "other invitations" enroll "$one" "$two" "$(invitations 3)"
said "give those invitations again"

printf 'Hello,\r\n%s\r\n\r\nand %s, %s\r\n' "$three" "$one" "$two" |
    fold -w 60 >"$OBJ/mail"
works "the same invitations, in a mail" enroll <"$OBJ/mail"
said "$DEVICE" "is valid" "$(url_of 1)" "$(url_of 2)" "$(url_of 4)"
unsaid larch-recovery
larch_register prod
signs "after the enrolment" prod
works "the first run's code" as_owner devices
said "$DEVICE"
fails "spent invitations" env LARCH_HOME="$OBJ/again" ssh-larch enroll \
    "$one" "$two" "$three"
said "already used"

# A log that missed an owner's invitation learns of it from the new device.
stop_logs 2
owners=$(as_owner invite 2>"$SAID") || fatal "cannot invite: $(cat "$SAID")"
said "$(url_of 2)"
start_logs 2
LARCH_HOME=$OBJ/second
fails "an owner's invitation among others" enroll "$owners" "$one" "$two"
said "Give it alone"
works "a second device" enroll "$owners"
unsaid larch-recovery
larch_register blog
stop_logs 1
works "it signs with the log that was away" larch_sign blog

# Three are asked for, and the second is that of a log which is down.
LARCH_HOME=$OBJ/third
fails "on a terminal" on_terminal "ssh-larch enroll" "Invitation: " 3 \
    "Invitation 1 of 3: " "$(invitations 2)" \
    "Invitation 2 of 3: " "$(invitations 1)" \
    "Invitation 3 of 3: " "$(invitations 3)"
said "Cannot reach the log at $(url_of 1)"
