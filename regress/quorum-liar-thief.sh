# SPDX-License-Identifier: ISC
# A thief with a device's folder and all of one log's secrets gets no signature
# without a record at an honest log, and none after a switch or a revocation.
# timeout: 900

tid="a thief and a dishonest log"

. "$SRC/lib/quorum-liar.sh"

SUPPLY=100
start_liars 1
start_logs 2 3
quorum_enroll 1 2 3
larch_register key

works "cheats" thief quorum-cheat "$LARCH_HOME" "$(loot_of 1)"
said "a presignature twice" "with another quorum" "different requests" \
    "a record for another key" "h = 0"
# Two of the six answers were for one request.
same "the logins that the owner sees" 6 \
    "$(as_owner audit --json 2>/dev/null | grep -c '"logs"')"

works "a dishonest carrier" thief quorum-carry "$LARCH_HOME" "$(loot_of 1)"
said "in each round" "a wrong R0, w or M" "one batch for two quorums" \
    "the thief's key" "a dealing"

# kilobytes N: of that log's memory.
kilobytes() {
	awk '/^VmRSS:/ { print $2 }' "/proc/$(pid_of "$1")/status"
}

# The runs would hold 18 MB between them.
eventually no_runs_at 1 2 3 || fail "a log keeps a run that was refused"
memory=$(kilobytes 2) abandoned=$(metric_of 2 runs_abandoned_total)
works "abandoned runs" thief quorum-abandon "$LARCH_HOME" "$(loot_of 1)"
eventually no_runs_at 1 2 3 || fail "a log keeps an abandoned run"
same "$_what: counted" $((abandoned + $(cat "$SAID"))) \
    "$(metric_of 2 runs_abandoned_total)"
[ $(($(kilobytes 2) - memory)) -lt 12000 ] ||
    fail "$_what: the log grew from $memory kB to $(kilobytes 2) kB"

# The liar's loot outlasts the switch and the revocation, which it confirms.
works "the device catches up" ssh-larch refill
linger $NOT_FOUND 1
works "a rekey" here_as_owner rekey --json
CODE=$(json_field recovery_code <"$SAID")
thwarted "after a switch"
works "old presignatures in the new epoch" \
    thief quorum-relabel "$OBJ/stolen" "$LARCH_HOME" "$(loot_of 1)"

works "the owner's login" larch_sign key
settled
linger $REVOKED 1
lying 1 no-stops fails as_owner revoke "$DEVICE"
names 1
works "a complete revocation" as_owner revoke "$DEVICE"
thwarted "after a revocation"
same "what the honest logs keep" "0 0 0 0" "$(for n in 2 3; do
	rows_at $n shares
	rows_at $n quorum_presignatures
done | xargs)"
stop_logs 1 2 3
