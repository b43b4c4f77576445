# SPDX-License-Identifier: ISC
# A device's keys follow its account to three new logs while it is off, and are
# then moved by a replacement that is killed at each step.
# shellcheck disable=SC2046 # each log is a word

tid="replacing a device on several logs"

. "$SRC/lib/change.sh"
. "$SRC/lib/replace.sh"

DOCUMENTS=/v2/owner/documents

ask_log() {
	sqlite3 -cmd '.timeout 5000' "$OBJ/log$1/log.db" "$2"
}

use_proxies
start_logs 1 2 3 4
connect 1 2 3 4
enroll_recoverable "$(invitations 4)"
old=$DEVICE
larch_register a
larch_register b "$OBJ/b" ecdsa
signs "before" a
set_logs "to other logs" as_owner $(invitations 1 2 3)
cut_off 4
stop_logs 4
same "entries and deeds at a new log" 4 \
    "$(ask_log 1 "SELECT count(*) FROM entries")"

LARCH_HOME=$OBJ/new
cut_off 3
fails "replacing with a log away" replace laptop
said "$(url_of 3)" "ssh-larch freeze"
fails "freezing with a log away" as_owner freeze laptop
said "$(url_of 3)" "not complete"
connect 3
works "freezing" as_owner freeze laptop

fault_at 2
kill_replace laptop /v2/owner/run/replace stall
kill_replace laptop /v2/owner/run/step stall
works "an unfinished replacement is no alarm" as_owner audit --check
works "thawing" as_owner thaw "$old"
same "the old device" active "$(field_of "$old" state)"

kill_replace laptop $DOCUMENTS stall $SWITCH
lists=$(documents_at 2 $LIST)
kill_replace laptop $DOCUMENTS swallow $CLOSE
works "finishing" replace laptop
same "lists after the switch" "$lists" "$(documents_at 2 $LIST)"
heir=$(this_device)
same_key a new/a
same_key b new/b
logs_in "an sk key" new/a
cut_off 1
logs_in "a plain key, with a log away" new/b
connect 1
for n in 1 2 3; do
	same "shares at log $n" "$heir" "$(ask_log $n \
	    "SELECT lower(hex(id)) FROM shares, devices WHERE device = number")"
done
same "the records" "a a b" "$(names)"
works "the owner's check" as_owner audit --check
fails "revoking the old device" as_owner revoke "$old"
said "now sign on device $heir"

# Revoking a device also ends a replacement of it that waits for its switch.
LARCH_HOME=$OBJ/third
fault_at 2
kill_replace "$heir" /v2/owner/run/replace stall
works "revoking during a replacement" as_owner revoke "$heir"
same "revocations, with the waiting heir's" 2 "$(documents_at 1 $REVOKE)"
fails "finishing that one" replace "$heir"
cut_off 1 2 3
stop_logs 1 2 3
