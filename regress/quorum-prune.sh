# SPDX-License-Identifier: ISC
# A prune covers every log, and the records of former ones.

tid="prune with several logs"

. "$SRC/lib/quorum.sh"
. "$SRC/lib/history.sh"

# each_log STATEMENT
each_log() {
	for n in 1 2 3; do
		at_log $n
		sql "$1"
	done | xargs
}

# prunes DESCRIPTION TIME FIRST LAST COUNT
prunes() {
	works "$1" as_owner prune --before "$2" -f "$OBJ/from$3"
	same "$1: the export" "$3 $4 $5" "$(numbers cat "$OBJ/from$3")"
}

start_logs 1 2 3 4
larch_enroll
new_key blog
pile 700
prunes "at one log" "$(after 100)" 1 100 100

# shellcheck disable=SC2046
works "moving to three others" here_as_owner logs set --yes --json \
    --presignatures "$SUPPLY" $(invitations 1 2 3)
CODE=$(json_field recovery_code <"$SAID")
stop_logs 4
works "a login" larch_sign blog
works "another" larch_sign blog
all_clean "a legacy that was pruned before"
same "its numbers" "101 702 602" "$(numbers as_owner audit --json)"
same "--since leaves it unread" "null null 2" \
    "$(numbers as_owner audit --json --since 2021-01-01)"
at_log 1
pieces=$(sql "SELECT COUNT(*) FROM legacies")

prunes "within a legacy" "$(after 400)" 101 400 300
same "one piece goes" "$((pieces - 1)) $((pieces - 1)) $((pieces - 1))" \
    "$(each_log "SELECT COUNT(*) FROM legacies")"
same "the rest" "401 702 302" "$(numbers ssh-larch audit --json)"
all_clean "a legacy that is pruned in part"

stop_logs 3
as_owner prune --before 2100-01-01 -f "$OBJ/early" >"$SAID" 2>&1
same "with a log down" 4 $?
said "$(url_of 3)" "Nothing was pruned"
start_logs 3

prunes "everything" 2100-01-01 401 702 302
same "records" "0 0 0" "$(each_log "SELECT COUNT(*) FROM records")"
same "pieces" "$((pieces - 3)) $((pieces - 3)) $((pieces - 3))" \
    "$(each_log "SELECT COUNT(*) FROM legacies")"
works "a rekey, which copies legacies" as_owner rekey --yes --json
unsaid "could not be copied"
CODE=$(json_field recovery_code <"$SAID")
all_clean "a device that was off for both"
works "a login" larch_sign blog
unsaid WARNING
same "its number" 703 "$(audited number)"
