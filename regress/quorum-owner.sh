# SPDX-License-Identifier: ISC
# The owner's commands reach every log, and say which have not confirmed. The
# rules for lies and unfinished changes are tested in unittests/survey.

tid="the owner of an account on three logs"

. "$SRC/lib/quorum.sh"

SPARE=$OBJ/spare

# documents_at N: how many that log holds.
documents_at() {
	at_log "$1"
	sql "SELECT count(*) FROM documents"
}

states() {
	as_owner devices --json 2>/dev/null | json_field state | xargs
}

start_logs 1 2 3
quorum_enroll 1 2 3

# An invitation needs only a quorum, and reaches the third log later.
stop_logs 2 3
as_owner invite >"$OBJ/invitation" 2>"$SAID" && fail "one log took an invite"
[ ! -s "$OBJ/invitation" ] || fail "an invitation that one log took is shown"
start_logs 2
works "inviting while a log is down" as_owner invite
said "$(url_of 3) has not confirmed" "only while every log answers"
invitation=$(grep -v '^ssh-larch:' "$SAID")
start_logs 3
LARCH_HOME=$SPARE ssh-larch enroll --json --presignatures "$SUPPLY" \
    --label spare "$invitation" >"$OBJ/enrolled" || fatal "cannot join"
spare=$(json_field device <"$OBJ/enrolled")
LARCH_HOME=$SPARE larch_register key

works "listing" as_owner devices
said "$DEVICE" "$spare" spare
unsaid WARNING
works "a limit" as_owner limit spare 5
unsaid "ssh-larch:"
works "an upgrade that has nothing to do" here_as_owner upgrade --yes
said "signs live"

stop_logs 3
works "listing while a log is down" as_owner devices
said "$spare" "$(url_of 3)" "what the other logs show"
fails "a limit while a log is down" as_owner limit spare 6
said "$(url_of 3) has not confirmed" "not complete"
fails "revoking while a log is down" as_owner revoke spare
said "$(url_of 3) has not confirmed" "not complete" "logs write-off"
unsaid "Revoked device" "$(url_of 2)"
start_logs 3
[ "$(documents_at 3)" -lt "$(documents_at 1)" ] || fail "log 3 missed nothing"
works "a device's status" ssh-larch status
same "what a device has carried" "$(documents_at 1)" "$(documents_at 3)"
works "revoking again" as_owner revoke spare
said "Revoked device $spare"
same "after revoking" "active revoked" "$(states)"
LARCH_HOME=$SPARE larch_sign key >"$SAID" 2>&1 && fail "a revoked device signs"
said revoked

fails "writing off a log that answers" \
    as_owner logs write-off --yes "$(url_of 3)"
said "answers, so it was not written off"
fails "writing off the recovery code" as_owner logs write-off --yes "$CODE"
said "No list of this account" "$(url_of 1)"
unsaid "$CODE"
stop_logs 3
fails "writing off unasked" as_owner logs write-off "$(url_of 3)"
said "--yes"
fails "a limit, after that" as_owner limit "$DEVICE" 50
works "writing off" as_owner logs write-off --yes "127.0.0.1:$((PORT + 3))/"
said "Wrote off the log at $(url_of 3)" "logs set"
works "writing off again" as_owner logs write-off "$(url_of 3)"
said "Nothing waits"
works "a limit after a write-off" as_owner limit "$DEVICE" 60
said "$(url_of 3) was written off" "60 times per hour"
stop_logs 2
fails "writing off a second log" as_owner logs write-off --yes "$(url_of 2)"
said "too few"
stop_logs 1
fails "with no log" as_owner devices
said "$(url_of 1)" "$(url_of 2)"
