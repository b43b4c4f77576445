# SPDX-License-Identifier: ISC
# A dishonest log can stop a change that keeps it, but not one that replaces it,
# and the owner's key outlasts whatever it does.
# timeout: 900

tid="a log that lies in a change of logs"

. "$SRC/lib/quorum-liar.sh"

SUPPLY=8
start_liars 1
start_logs 2 3 4
quorum_enroll 1 2 3
larch_register key

rekey() {
	as_owner rekey --json --yes
}

# switched: takes the code that the last command showed.
switched() {
	CODE=$(json_field recovery_code <"$SAID")
	[ -n "$CODE" ] || fatal "$_what: no code in: $(cat "$SAID")"
}

# passed_over REASON LIE...: as a dealer, the liar cannot even stop a rekey.
passed_over() {
	reason=$1
	shift
	for each; do
		lying 1 "$each" works rekey
		switched
		names 1
		said "Other logs dealt instead" "Moving the shares failed in \
round 1, because of the log at $(url_of 1): $reason"
	done
}

# As a receiver it can. The old code and the old shares then stay in force.
blamed 1 "its hello is not valid" rekey hello
blamed 1 "it has another transcript" rekey "alter 2"
blamed 1 "is malformed" rekey result acknowledgement
blamed 1 "does not open" rekey "stale 2"
blamed 1 "is missing" rekey "omit 2"
blamed 1 "is repeated" rekey "repeat 2"
blamed 1 "no longer holds the shares" rekey \
    "forget /v2/owner/run/step" no-shares
said "did not replace the old code"
blamed 1 "was not changed" rekey old-standing gone
works "a login after those attempts" larch_sign key
settled

passed_over "its share does not fit" "alter 1"
passed_over "it has seen other values" "part-point 1"
passed_over "its message is malformed" "lengthen 1"
passed_over "its message does not open" "stale 1"
passed_over "its message is missing" "omit 1"
passed_over "its message is repeated" "repeat 1"

# It acknowledges a share that it does not keep, and gives a false receipt.
lies 1 spoil receipt
works "a rekey in which it spoils its share" rekey
switched
same "$_what: lies" "receipt spoil" "$(sort -u "$OBJ/lies1.told" | xargs)"
said "a product with the key is wrong"

lies 1 receipt
works "replacing it" here_as_owner logs set --yes --json \
    --presignatures $SUPPLY "$(url_of 2)" "$(url_of 3)" "$(invitations 4)"
said "do not add up to the key" "Other logs dealt instead"
has_lied 1 || fail "$_what: its receipt was true"
stop_logs 1 2
works "a login with the new log" larch_sign key
settled
stop_logs 3 4
