# SPDX-License-Identifier: ISC
# A log that has left answers, but withholds its records.

tid="a log that will not leave"

. "$SRC/lib/change.sh"

RECORDS=/v2/owner/records MALFORMED=1

use_proxies
start_logs 1 2 3
connect 1 2 3
at_log 1
larch_enroll
larch_register key
logs_in "at first" key

fault_at 1 $RECORDS refuse $MALFORMED
fails "leaving it" as_owner logs set --yes --json "$(invitations 2)"
take_code
said "$(url_of 1) have not been copied"

fails "a rekey that would keep logs which the code does not name" \
    with "$OLD_CODE" as_owner rekey --json
said "has moved" "$(url_of 2)" "--yes"
unsaid recovery_code

fails "writing it off unasked" as_owner logs write-off "$(url_of 1)"
said "have not been copied" "--yes"
works "writing it off" as_owner logs write-off --yes "$(url_of 1)"
said "Wrote off" "The change of logs is complete"

# One that gives its records at last needs no write-off.
logs_in "at the second log" key
fault_at 2 $RECORDS refuse $MALFORMED
fails "leaving that" as_owner logs set --yes --json "$(invitations 3)"
take_code
fault_at 2
works "giving up on it" as_owner logs write-off --yes "$(url_of 2)"
said "Nothing waits" "The change of logs is complete"
unsaid "Wrote off"
same "the records" key "$(names)"
cut_off 1 2 3
stop_logs 1 2 3
