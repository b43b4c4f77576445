# SPDX-License-Identifier: ISC
# Shared by the tests of audits over several logs.

. "$SRC/lib/quorum.sh"

# logins COMMAND...: runs an audit with --json. Prints each login as NAME@LOGS,
# with "!" if it is not intact and "?" if the device did not send it.
logins() {
	"$@" --json 2>"$SAID" | summary
}

summary() {
	python3 -c '
import json, sys
words = []
for login in map(json.loads, sys.stdin):
    logs = sorted(str(int(url.split(":")[2]) - int(sys.argv[1])) for url in login["logs"])
    marks = "!" * (not login["intact"]) + "?" * bool(login["foreign"])
    words.append((login["name"] or "-") + "@" + "".join(logs) + marks)
print(*sorted(words))' "$PORT"
}

# both_show DESCRIPTION LOGINS: the device's audit and the owner's, in any order.
both_show() {
	_what=$1
	verbose "$tid: $_what"
	same "$1, for the owner" "$(echo "$2" | tr -d '?')" \
	    "$(logins as_owner audit)"
	same "$1" "$2" "$(logins ssh-larch audit)"
}

# both_check STATUS DESCRIPTION [TEXT...]
both_check() {
	_status=$1 _what=$2
	shift 2
	for _who in as_owner ssh-larch; do
		$_who audit --check >"$SAID" 2>&1
		_found=$?
		same "$_what: $_who: $(tail -c 900 "$SAID"): status" \
		    "$_status" $_found
		said "$@"
	done
}

# log_in_without N KEY...: a slow machine cannot then choose another quorum.
log_in_without() {
	_absent=$1
	shift
	stop_logs "$_absent"
	for _key; do
		works "a login without log $_absent" larch_sign "$_key"
	done
	start_logs "$_absent"
}

# sql_at N STATEMENT
sql_at() {
	at_log "$1"
	sql "$2" >/dev/null || fatal "cannot change log $1"
}
