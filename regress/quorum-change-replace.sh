# SPDX-License-Identifier: ISC
# A rekey needs every log. A dead one is replaced, and then written off.
# shellcheck disable=SC2046 # each log is a word

tid="rekeying, and replacing a dead log"

. "$SRC/lib/change.sh"

start_logs 1 2 3 4
quorum_enroll 1 2 3
larch_register key
logs_in "at first" key

rekey
fails "the old code" with "$OLD_CODE" as_owner devices
same "closed" "1 1 1" "$(for n in 1 2 3; do documents_at $n $CLOSE; done | xargs)"
stop_logs 3
# The device was off, and cannot refill now, so it needs its first supply.
logs_in "after the rekey, with a log down" key

before=$(documents_at 1)
fails "a rekey with a log away" as_owner rekey --json
said "$(url_of 3)" "was not changed" "ssh-larch logs set --owner"
unsaid recovery_code
same "documents after it" "$before" "$(documents_at 1)"

# Whoever has the code can write off a log while it is away.
works "a write-off" as_owner logs write-off --yes "$(url_of 3)"
start_logs 3
rekey
unsaid "stays written off"
stop_logs 3
fails "a limit, once that write-off has ended" as_owner limit "$DEVICE" 50
said "$(url_of 3)"

set_logs "replacing it" here $(urls 1 2) "$(invitations 4)"
said "$(url_of 3)" "not complete" "logs write-off"
same "closed too early" 2 "$(documents_at 4 $CLOSE)"
stop_logs 1
logs_in "with the new log" key
start_logs 1
same "the limit" 50 \
    "$(as_owner devices --json 2>/dev/null | json_field hourly_limit)"
fails "a rekey while the old log may still sign" as_owner rekey --json
said "$(url_of 3)" "not complete" "Use the new code"
take_code
as_owner audit --check >"$SAID" 2>&1
same "the status of an audit without it" 4 $?

works "writing it off" as_owner logs write-off --yes "$(url_of 3)"
same "closed" 3 "$(documents_at 4 $CLOSE)"
works "a limit, with no wait for it" as_owner limit "$DEVICE" none

fails "a rekey that would sign the write-off unasked" as_owner rekey --json
said "$(url_of 3) stays written off" "--yes"
unsaid recovery_code
works "that rekey, agreed to" as_owner rekey --json --yes
take_code
logs_in "in the end" key
same "the records" "key key key key" "$(names)"
stop_logs 1 2 4
