# SPDX-License-Identifier: ISC
# Shared by the tests of ssh-larch watch.

# A watcher's own time-out is too short for a busy machine.
export LARCH_TIMEOUT="${LARCH_TIMEOUT:-10}"

EVENTS=$OBJ/events	# what the watcher of start_watcher has printed

# make_watch_code: for the account of $CODE, in $OBJ/watch-code.
make_watch_code() {
	as_owner watch code >"$OBJ/watch-code" 2>"$SAID" ||
	    fatal "no watch code: $(cat "$SAID")"
}

# watch_as NAME [ARGS...]: a watcher on a machine of its own.
watch_as() {
	_home=$OBJ/watcher.$1
	shift
	LARCH_HOME=$_home setsid -w ssh-larch watch "$@"
}

# new_watcher NAME: gives it the code. It starts at the present.
new_watcher() {
	watches "a first run" 0 "" "$1" - <"$OBJ/watch-code"
}

# summarise: prints the JSON of each event as KIND, or as KIND:NAME.
summarise() {
	python3 -c '
import json, sys
print(*(e["event"] + (":" + str(e["name"]) if "name" in e else "")
        for e in map(json.loads, sys.stdin)))'
}

# watches DESCRIPTION STATUS EVENTS NAME [ARGS...]: polls once.
watches() {
	_what=$1 _status=$2 _events=$3
	shift 3
	verbose "$tid: $_what"
	watch_as "$@" --once --json >"$OBJ/once" 2>"$SAID"
	_found=$?
	cat "$OBJ/once" >>"$SAID"
	same "$_what: $(cat "$SAID"): status" "$_status" $_found
	same "$_what: $(cat "$SAID"): events" "$_events" \
	    "$(summarise <"$OBJ/once")"
}

# start_watcher HOME COMMAND...: waits until it has caught up.
start_watcher() {
	_home=$1
	shift
	: >"$EVENTS.err"
	LARCH_HOME=$_home setsid "$@" </dev/null >"$EVENTS" 2>"$EVENTS.err" &
	WATCHER=$!
	reports "Watching the account" "$EVENTS.err"
}

# reports TEXT [FILE]: waits for it.
reports() {
	eventually grep -qsF -e "$1" "${2:-$EVENTS}" || {
		kill "$WATCHER"
		fatal "no \"$1\" in: $(cat "${2:-$EVENTS}" "$EVENTS.err")"
	}
}

# watcher_ends: as it does after a rekey.
watcher_ends() {
	reports "watch code has ended"
	wait "$WATCHER"
	same "the status after a rekey" 3 $?
}
