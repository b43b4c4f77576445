# SPDX-License-Identifier: ISC
# An account goes from log 1 to logs 2, 3 and 4, and then to log 5.

tid="records outlast their logs"

. "$SRC/lib/audit.sh"

SINCE="--since 2020-01-01"	# which leaves out the planted records
PLANTED=600			# enough for several pieces

# move DESCRIPTION LOG...
move() {
	_what=$1
	shift
	verbose "$tid: $_what"
	here_as_owner logs set --yes --json --presignatures "$SUPPLY" "$@" \
	    >"$SAID" 2>&1
	_code=$(json_field recovery_code <"$SAID")
	CODE=${_code:-$CODE}
}

# carried DESCRIPTION LOGINS
# shellcheck disable=SC2086
carried() {
	_what=$1
	same "$1, for the owner" "$(echo "$2" | tr -d '?')" \
	    "$(logins as_owner audit $SINCE)"
	same "$1" "$2" "$(logins ssh-larch audit $SINCE)"
	same "$1: the planted ones" $PLANTED \
	    "$(ssh-larch audit --json 2>/dev/null | grep -c '"time":"2001')"
}

# spoil N...: alters every piece that those logs keep.
spoil() {
	for _log; do
		sql_at "$_log" "UPDATE legacies SET body = substr(body, 2)"
	done
}

on_postgres 4
start_logs 1 2 3 4
at_log 1
larch_enroll 1
for key in dealt live stolen; do
	larch_register $key
done
works "a dealt signature" larch_sign dealt
works "a live one" larch_sign live
cp -a "$LARCH_HOME" "$OBJ/thief"
(LARCH_HOME=$OBJ/thief larch_sign stolen 2>/dev/null) || fatal "no theft"
python3 "$SRC/misc/plant-record.py" "$OBJ/log1/log.db" junk $PLANTED
works "acknowledging" ssh-larch audit --acknowledge
before="dealt@1 live@1 stolen@1?"

# shellcheck disable=SC2046
move "from one log to three" $(invitations 2 3 4)
unsaid "shut down"
stop_logs 1
carried "the first log is shut down" "$before"
check_gives 0 "what was acknowledged stays so"
said "$(url_of 1) (former)" "nothing wrong"
larch_register new
log_in_without 4 new
all="dealt@1 live@1 new@23 stolen@1?"

spoil 2
carried "a log has altered the legacy" "$all"
check_gives 3 "a log has altered the legacy"
said "the log at $(url_of 2) has altered"
unsaid incomplete "$(url_of 3) has"
spoil 3
carried "only the last log has it" "$all"
stop_logs 4
same "no altered record is shown" "new@23" "$(logins ssh-larch audit)"
said "records of the former log at $(url_of 1)" "Logins may be missing"
start_logs 4

move "mending" "$(url_of 2)" "$(url_of 3)" "$(url_of 4)"
check_gives 0 "after mending"

# Log 5 has no room at first, so the others must stay, and are still read.
LOG_ARGS="--max-legacies 1"
start_logs 5
sql_at 5 "INSERT INTO legacies VALUES (1, x'00', x'00', 2000000, x'00')"
move "to a log with no room" "$(invitations 5)"
said "$(url_of 2) have not been copied" "--max-legacies"
carried "before the records have moved" "$all"
sql_at 5 "DELETE FROM legacies"
move "again" "$(url_of 5)"
unsaid "shut down"
stop_logs 2 3 4
works "a login at the last log" larch_sign dealt
carried "all the old logs are shut down" "dealt@1 dealt@5 ${all#dealt@1 }"
check_gives 0 "in the end"

sql_at 5 "DELETE FROM legacies"
both_check 4 "the legacies are lost" "former log at $(url_of 1)"
stop_logs 5
