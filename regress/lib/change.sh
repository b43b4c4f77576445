# SPDX-License-Identifier: ISC
# Shared by the tests of changes of logs.

. "$SRC/lib/quorum-login.sh"
. "$SRC/lib/owner.sh"

# logs_in DESCRIPTION KEY: signs, perhaps with a line about a log that is away,
# and waits for the upkeep that follows.
logs_in() {
	works "$1" larch_sign "$2"
	settled
}

# on NAME COMMAND...: as in owner.sh, whichever log was last turned to.
on() {
	LARCH_HOME=$OBJ/device.$1
	shift
	"$@"
	_on_status=$? LARCH_HOME=$OBJ/device
	return $_on_status
}

# urls N...
urls() {
	for _n; do
		url_of "$_n"
	done
}

# set_logs DESCRIPTION here|as_owner LOG...: works, and takes the new $CODE.
set_logs() {
	_what=$1 _where=$2
	shift 2
	works "$_what" "$_where" logs set --yes --json \
	    --presignatures "$SUPPLY" "$@"
	take_code
}

# take_code: the one that the last command showed. $OLD_CODE is the one before.
take_code() {
	OLD_CODE=$CODE CODE=$(json_field recovery_code <"$SAID")
	[ -n "$CODE" ] || fatal "$_what: no code in: $(cat "$SAID")"
}

# documents_at N [TYPE]: how many that log holds.
documents_at() {
	sqlite3 -cmd '.timeout 5000' "$OBJ/log$1/log.db" "SELECT count(*) FROM
	    documents ${2:+WHERE hex(substr(body, 5, 4)) = '$(printf %08X "$2")'}"
}

# Types of document.
LIST=1 SWITCH=2 REVOKE=7 DEPART=12 RECEIPTS=13 CLOSE=14

# names: of the keys in all the account's records, sorted.
names() {
	as_owner audit --json 2>/dev/null | json_field name | sort | xargs
}

# field_of DEVICE FIELD: as the owner sees it.
field_of() {
	as_owner devices --json 2>/dev/null | grep "$1" | json_field "$2"
}

# use_proxies: from now on logs 1 to 4 are reached through misc/lying-log.py.
use_proxies() {
	# shellcheck disable=SC2317 # it replaces the one in quorum.sh
	url_of() {
		echo "https://127.0.0.1:$((PORT + 5 + $1))"
	}
}

# connect N...: starts the proxies of those logs, which are running.
connect() {
	for _n; do
		mkdir -p "$OBJ/proxy$_n"
		: >"$OBJ/proxy$_n/fault"
		python3 "$SRC/misc/lying-log.py" $((PORT + 5 + _n)) \
		    $((PORT + _n)) "$OBJ/log$_n/tls.pem" "$OBJ/proxy$_n" \
		    2>>"$OBJ/proxy$_n/out" &
		echo $! >"$OBJ/proxy$_n/pid"
	done
	for _n; do
		eventually answers $((PORT + 5 + _n)) ||
		    fatal "no proxy: $(cat "$OBJ/proxy$_n/out")"
	done
}

# cut_off N...: stops their proxies.
cut_off() {
	for _n; do
		kill "$(cat "$OBJ/proxy$_n/pid")"
		wait "$(cat "$OBJ/proxy$_n/pid")" 2>/dev/null
	done
}

# fault_at N [PATH FAULT [NUMBER]]: as "fault", for that log's proxy.
fault_at() {
	LIAR=$OBJ/proxy$1
	shift
	fault "$@"
}

# start_held "N..." COMMAND [ARGS...]: starts an owner's command on a machine
# with no device, and waits until the proxies of those logs all hold a request.
start_held() {
	_held=$1
	shift
	echo "$CODE" >"$OBJ/code"
	LARCH_HOME=$OBJ/nowhere setsid ssh-larch "$@" --owner \
	    --json --yes <"$OBJ/code" >"$OBJ/held" 2>&1 &
	HELD_PID=$!
	for _n in $_held; do
		eventually test -e "$OBJ/proxy$_n/held" ||
		    fatal "log $_n held nothing: $(cat "$OBJ/held")"
	done
}

# crash "N..." COMMAND [ARGS...]: the same, and then kills it and ends the
# faults. Sets $SHOWN to the code that it had shown, if any.
crash() {
	start_held "$@"
	kill -9 -"$HELD_PID"
	wait "$HELD_PID" 2>/dev/null
	for _n in $_held; do
		fault_at "$_n"
	done
	SHOWN=$(json_field recovery_code <"$OBJ/held")
}
