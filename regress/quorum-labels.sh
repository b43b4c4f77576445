# SPDX-License-Identifier: ISC
# What the operators of several logs see, and what a suspension takes.

tid="labels with several logs"
. "$SRC/lib/change.sh"

# invite_to N LABEL
invite_to() {
	operator_of "$1" invite --url "$(url_of "$1")" --label "$2"
}

start_logs 1 2 3
larch_enroll 0 "$(invite_to 1 ann)"
CODE=$(json_field recovery_code <"$OBJ/enrolled")
larch_register key
set_logs "to three logs" here "$(url_of 1)" \
    "$(invite_to 2 "Ann Lee")" "$(invite_to 3 a.lee)"

works "the first log" operator_of 1 accounts ann
said "  1+2: " ", 1+3: "
unsaid live 2+3
works "a log that it has moved to" operator_of 2 devices "Ann Lee"
said "$DEVICE  active " "  1+2: " ", 2+3: "
stored() {
	at_log 3
	sql "SELECT COUNT(*) FROM quorum_presignatures JOIN quorum_batches
	    ON batch = number WHERE quorum = $1"
}
[ "$(stored 5)" -ge "$SUPPLY" ] || fail "there is no supply to list"
works "in JSON" operator_of 3 accounts --json a.lee
said '"live":0,"dealt":0,' "{\"logs\":[1,3],\"presignatures\":$(stored 5)}" \
    "{\"logs\":[2,3],\"presignatures\":$(stored 6)}"
sql "DELETE FROM quorum_batches WHERE quorum = 6"
works "a quorum that has run out" operator_of 3 accounts
said "2+3: 0"

works "one log suspends" operator_of 3 suspend a.lee
logs_in "the other two still sign" key
works "a second log suspends" operator_of 2 suspend "ann lee"
fails "that stops it" larch_sign key
said suspended
fails "moving away from them" as_owner logs set --yes "$(url_of 1)"
said suspended
fails "it is still stopped" larch_sign key
