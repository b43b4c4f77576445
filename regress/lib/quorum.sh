# SPDX-License-Identifier: ISC
# Shared by the tests of accounts on several logs, which are numbered from 1.
# Log N listens on port $PORT + N and has the state folder $OBJ/logN.

. "$SRC/lib/larchd.sh"

SUPPLY=24		# presignatures of each quorum, for quorum_enroll
LARCHD=larchd		# the program that start_logs runs

# url_of N
url_of() {
	echo "https://127.0.0.1:$((PORT + $1))"
}

# pid_of N
pid_of() {
	cat "$OBJ/log$1.pid"
}

# at_log N: points larch.sh's and larchd.sh's functions at that log.
at_log() {
	LOG_DIR=$OBJ/log$1
	LOG_PORT=$((PORT + $1))
	LOG_URL=$(url_of "$1")
	LOG_PID=$(pid_of "$1" 2>/dev/null)
	DATABASE=$(cat "$LOG_DIR.database" 2>/dev/null)
}

# on_postgres N: before log N first starts. It does nothing without PostgreSQL.
on_postgres() {
	larchd_has_postgres || return 0
	[ -n "$PG_PID" ] || start_postgres
	new_database "log$1" >"$OBJ/log$1.database" ||
	    fatal "cannot make a database"
}

# start_logs N...: each is given $LOG_ARGS, and logs to $OBJ/logN.out.
start_logs() {
	for _n; do
		at_log "$_n"
		# shellcheck disable=SC2086
		$LARCHD serve --state "$LOG_DIR" --listen "127.0.0.1:$LOG_PORT" \
		    --metrics-from 127.0.0.1 ${DATABASE:+--database "$DATABASE"} \
		    $LOG_ARGS >>"$LOG_DIR.out" 2>&1 &
		echo $! >"$LOG_DIR.pid"
	done
	for _n; do
		eventually answers $((PORT + _n)) ||
		    fatal "log $_n did not start: $(cat "$OBJ/log$_n.out")"
	done
}

# stop_logs N...: kills them outright, as a power cut would.
stop_logs() {
	for _n; do
		kill -9 "$(pid_of "$_n")"
		wait "$(pid_of "$_n")" 2>/dev/null
		rm "$OBJ/log$_n.pid"
	done
}

# hang_log N and wake_log N: a log that takes connections and says nothing.
hang_log() {
	kill -STOP "$(pid_of "$1")"
}

wake_log() {
	kill -CONT "$(pid_of "$1")"
}

# operator_of N COMMAND [ARGS...]
operator_of() {
	_n=$1
	shift
	larchd "$@" --state "$OBJ/log$_n"
}

# invitations N...: an operator's from each, one to a line.
invitations() {
	for _n; do
		operator_of "$_n" invite --url "$(url_of "$_n")"
	done
}

# back_up_log N
back_up_log() {
	rm -f "$OBJ/log$1.backup"
	operator_of "$1" backup "$OBJ/log$1.backup" >/dev/null 2>&1 ||
	    fatal "cannot back up log $1"
}

# restore_log N: a running log on SQLite loses all but log.key and its backup.
restore_log() {
	stop_logs "$1"
	find "$OBJ/log$1" -type f ! -name log.key -exec rm {} +
	operator_of "$1" restore "$OBJ/log$1.backup" >"$SAID" 2>&1 ||
	    fatal "cannot restore log $1: $(cat "$SAID")"
	start_logs "$1"
}

# quorum_enroll N...: a new account on those logs. Sets $DEVICE and $CODE.
quorum_enroll() {
	# shellcheck disable=SC2046
	ssh-larch enroll --json --presignatures "$SUPPLY" $(invitations "$@") \
	    >"$OBJ/enrolled" || fatal "cannot enrol"
	DEVICE=$(json_field device <"$OBJ/enrolled")
	CODE=$(json_field recovery_code <"$OBJ/enrolled")
}

# quorum_join FOLDER: another device of $CODE's account. Sets $JOINED to its id.
quorum_join() {
	as_owner invite 2>"$SAID" | LARCH_HOME=$1 ssh-larch enroll --json \
	    --presignatures "$SUPPLY" >"$OBJ/enrolled" ||
	    fatal "cannot join: $(cat "$SAID")"
	JOINED=$(json_field device <"$OBJ/enrolled")
}

# here_as_owner COMMAND [ARGS...]: as as_owner, but on the device $LARCH_HOME.
here_as_owner() {
	printf '%s\n' "$CODE" | setsid -w ssh-larch "$@" --owner
}
