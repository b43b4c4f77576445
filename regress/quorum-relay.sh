# SPDX-License-Identifier: ISC
# Runs among three real logs: a slow log, a carrier that vanishes, a log that
# dies in the middle, and a full batch.

tid="quorum relay"
. "$SRC/lib/quorum.sh"

# metric N NAME
metric() {
	at_log "$1"
	get /metrics | sed -n "s/^larchd_$2 //p"
}

# shows N NAME VALUE
shows() {
	[ "$(metric "$1" "$2")" = "$3" ]
}

# await N NAME VALUE
await() {
	eventually shows "$@" ||
	    fatal "log $1 has $2 $(metric "$1" "$2"), and not $3"
}

# pause_at ROUND: starts a run, which waits there for a line on descriptor 7.
pause_at() {
	rm -f "$OBJ/go" "$OBJ/carried"
	mkfifo "$OBJ/go"
	LARCH_TIMEOUT=100 "$FORK_OBJ/larch-carrier" 4 "$1" <"$OBJ/go" \
	    >"$OBJ/carried" 2>&1 &
	CARRIER=$!
	exec 7>"$OBJ/go"
	eventually grep -qs waiting "$OBJ/carried" ||
	    fatal "the run did not get to round $1: $(cat "$OBJ/carried")"
}

# outlast N: returns once log N has closed a new connection as idle.
outlast() {
	python3 -c '
import socket, sys
socket.create_connection(("127.0.0.1", int(sys.argv[1]))).recv(1)
' $((PORT + $1))
}

start_logs 1 2 3
quorum_enroll 1 2 3
# With one worker, a large run has to leave time for logins.
stop_logs 1
LOG_ARGS="--timeout 2 --workers 1" start_logs 1
LOG_ARGS=

verbose "$tid: a connection with a run outlasts --timeout"
pause_at 3
outlast 1
outlast 1
await 1 runs_open 1
echo >&7
wait "$CARRIER" || fail "the run did not survive: $(cat "$OBJ/carried")"
await 1 runs_completed_total 1
stop_logs 1
LOG_ARGS="--workers 1" start_logs 1
LOG_ARGS=

verbose "$tid: a carrier that vanishes"
pause_at 5
kill -9 "$CARRIER"
wait "$CARRIER" 2>/dev/null
for n in 1 2 3; do
	await "$n" runs_open 0
	await "$n" runs_abandoned_total 1
done

verbose "$tid: a full batch"
LARCH_TIMEOUT=100 "$FORK_OBJ/larch-carrier" 2048 2>"$SAID" ||
    fail "no batch: $(cat "$SAID")"
await 1 runs_completed_total 1

verbose "$tid: a log that loses its run is named"
pause_at 4
stop_logs 3
start_logs 3
echo >&7
wait "$CARRIER" && fail "the run went on"
grep -q "$(url_of 3) .*no run" "$OBJ/carried" ||
    fail "log 3 is not named: $(cat "$OBJ/carried")"
grep -q "$(url_of 1)" "$OBJ/carried" && fail "log 1 is blamed"
await 1 runs_open 0
exec 7>&-
stop_logs 1 2 3
