# SPDX-License-Identifier: ISC
# A change of logs that is killed at any step is finished by running it again.
# shellcheck disable=SC2046 # each log is a word

tid="an interrupted change of logs"

. "$SRC/lib/change.sh"

DOCUMENTS=/v2/owner/documents

# interrupted PATH FAULT [TYPE]: kills the change to $logs at that request.
interrupted() {
	verbose "$tid: $*"
	fault_at 2 "$@"
	crash 2 logs set $logs
}

use_proxies
start_logs 1 2 3 4
connect 1 2 3 4
at_log 1
larch_enroll
larch_register key
logs_in "before" key

# Each run starts from the last one's wreck, with the same code and arguments.
logs="$(url_of 1) $(invitations 2 3)"
interrupted /v2/owner/introduce stall
same "lists before a code was shown" 1 "$(documents_at 1 $LIST)"
fault_at 1 $DOCUMENTS swallow $LIST
crash 1 logs set $logs
[ -n "$SHOWN" ] || fail "a log saw the list before the user saw its code"
interrupted /v2/owner/run/begin stall
interrupted /v2/owner/run/step swallow
logs_in "while the change is unfinished" key
fails "registering meanwhile" ssh-larch register new -f "$OBJ/new" -N ''
fault_at 1 $DOCUMENTS swallow $SWITCH
fault_at 2 $DOCUMENTS swallow $SWITCH
fault_at 3 $DOCUMENTS swallow $SWITCH
crash "1 2 3" logs set $logs
logs_in "after a switch that no log got" key
interrupted $DOCUMENTS stall $SWITCH
lists=$(documents_at 2 $LIST)
interrupted $DOCUMENTS swallow $RECEIPTS
interrupted /v2/owner/run/step stall
interrupted $DOCUMENTS swallow $CLOSE
set_logs "finishing" as_owner $logs
same "lists after the switch" "$lists" "$(documents_at 2 $LIST)"
same "the code" "$SHOWN" "$CODE"
same "closed" 1 "$(documents_at 2 $CLOSE)"

# Log 1 leaves, so its records must move. New logs can be named by address.
logs="$(urls 2 3) $(invitations 4)"
interrupted $DOCUMENTS stall $LIST
interrupted /v2/owner/piece/put swallow
logs=$(urls 2 3 4)
interrupted $DOCUMENTS swallow $DEPART
set_logs "finishing that" here $logs
cut_off 1
logs_in "after" key
larch_register new
same "the records" "key key key key" "$(names)"
works "the owner's check" as_owner audit --check
cut_off 2 3 4
stop_logs 1 2 3 4
