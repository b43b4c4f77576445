# SPDX-License-Identifier: ISC
# Neither a dealer that refuses nor an order that crosses it spoils a change.
# shellcheck disable=SC2046 # each log is a word

tid="obstacles to a change of logs"

. "$SRC/lib/change.sh"

# pause_rekey: starts one, and holds it when its list is out.
pause_rekey() {
	fault_at 4 /v2/owner/run/begin pause
	start_held 4 rekey
}

# resume_rekey DESCRIPTION
resume_rekey() {
	_what=$1
	fault_at 4
	wait "$HELD_PID" || fail "$_what: $(cat "$OBJ/held")"
	cp "$OBJ/held" "$SAID"
	take_code
}

use_proxies
start_logs 1 2 3 4
connect 1 2 3 4
at_log 1
larch_enroll
stolen=$(add_device stolen) || fatal "no second device"
set_logs "to three logs" as_owner "$(url_of 1)" $(invitations 2 3)

# Log 1 refuses to deal, and cannot stop the other two from replacing it.
fault_at 1 /v2/owner/run/begin refuse 4
set_logs "a dealer that refuses" as_owner $(urls 2 3) "$(invitations 4)"
said "$(url_of 1)" "Other logs dealt instead"
fault_at 1

# The old code cannot sign in a rekey's list, so the rekey must carry its orders.
# The dealers refuse a list that lacks this one.
pause_rekey
as_owner limit "$DEVICE" 50 >"$SAID" 2>&1
resume_rekey "a limit during a rekey"
same "the limit after it" 50 "$(field_of "$DEVICE" hourly_limit)"

# This one reaches only log 4, which does not deal.
pause_rekey
fault_at 2 /v2/owner/documents ignore
fault_at 3 /v2/owner/documents ignore
fails "revoking during a rekey" as_owner revoke "$stolen"
same "dealers that know of it" "0 0" \
    "$(documents_at 2 $REVOKE) $(documents_at 3 $REVOKE)"
fault_at 2
fault_at 3
resume_rekey "that rekey"
same "the revoked device after it" revoked "$(field_of "$stolen" state)"
same "the other" active "$(field_of "$DEVICE" state)"
works "the owner's check" as_owner audit --check
cut_off 1 2 3 4
stop_logs 1 2 3 4
