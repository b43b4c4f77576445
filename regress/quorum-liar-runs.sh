# SPDX-License-Identifier: ISC
# A dishonest log can stop key generation and presigning, and no more.
# timeout: 900

tid="a log that lies in key generation and presigning"

. "$SRC/lib/quorum-liar.sh"

start_liars 1
start_logs 2 3
invitations 1 2 3 >"$OBJ/invitations"

enroll() {
	ssh-larch enroll --json --presignatures 8 <"$OBJ/invitations"
}

# An earlier run gives the liar letters to replay.
blamed 1 "another transcript" enroll result result-key
blamed 1 "hello is not valid" enroll hello
blamed 1 "hello is not valid" enroll "replay /v2/run/begin"
blamed 1 "other seeds" enroll "alter 1"
spoil_letters 1 enroll 2 3 4
blamed 1 "is malformed" enroll "lengthen 1" "alter-end 3"
blamed 1 "does not open" enroll "unseal 1" "stale 1"
blamed 1 "is missing" enroll "omit 1"
blamed 1 "is repeated" enroll "repeat 1"
caught 1 "shares are inconsistent" enroll "other-point 3"
unsaid recovery_code

# Log 3 alone then installs its share, which the next run must replace.
lying 1 "alter 4 2" fails enroll
names 1 2

works "the same invitations, once the log is honest" enroll
larch_register key
signs "a login" key
settled

refill() {
	ssh-larch refill --presignatures 10
}

supply=$(rows_at 2 quorum_presignatures)/$(rows_at 3 quorum_presignatures)
blamed 1 "hello is not valid" refill hello
blamed 1 "other seeds" refill "alter 1"
spoil_letters 1 refill 2 3 4 5 6 7 8
blamed 1 "of another round" refill "misdate 5"
blamed 1 "misaddressed" refill "impersonate 5"
blamed 1 "is malformed" refill "lengthen 1" "alter-end 4" "alter-end 5" \
    "alter-end 7"
blamed 1 "" refill "truncate /v2/run/begin" "truncate /v2/run/step" \
    "replay /v2/run/step" "refuse /v2/run/step $CONFLICT"
caught 1 "shares are inconsistent" refill \
    "other-point 4" "other-point 5" "other-point 7"
caught 1 "a nonce does not fit" refill "part-point 3"
caught 1 "the inverse of a nonce" refill "part-scalar 3"
caught 1 "a product with the key" refill other-share

# Nobody can tell a lie to one log from that log's false complaint.
lying 1 "alter 5 3" fails refill
names 1 3
lying 1 "accuse 5 2" fails refill
names 1 2
said "One of the two"

# On a busy machine an honest log may run out of so short a time first.
stalls() {
	! LARCH_TIMEOUT=1 ssh-larch refill --presignatures 10 >"$SAID" 2>&1 &&
	    has_lied 1 && grep -qF "$(url_of 1)" "$SAID"
}

for how in hang drip; do
	lies 1 "$how /v2/run/begin"
	eventually stalls || fail "$how: $(cat "$SAID")"
	lies 1
done

same "the honest logs' presignatures after all those runs" "$supply" \
    "$(rows_at 2 quorum_presignatures)/$(rows_at 3 quorum_presignatures)"
eventually no_runs_at 2 3 || fail "the honest logs keep a failed run"

# These come after an honest log has installed the batch.
blamed 1 "another transcript" refill result
lying 1 "alter 8 2" fails refill
names 1 2

works "a refill, once the log is honest" refill
stop_logs 1
works "a login without it" larch_sign key
settled
stop_logs 2 3
