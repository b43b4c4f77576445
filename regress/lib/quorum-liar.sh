# SPDX-License-Identifier: ISC
# Shared by the tests with a dishonest log. misc/larchd-liar lists the lies.

. "$SRC/lib/quorum-login.sh"

# start_liars N...: as start_logs. They are honest until "lies" says otherwise.
start_liars() {
	for _liar; do
		LARCHD="env LARCHD_LIES=$OBJ/lies$_liar $FORK_OBJ/larchd-liar"
		start_logs "$_liar"
	done
	LARCHD=larchd
}

# lies N [LIE...]: what that log does from now on.
lies() {
	_file=$OBJ/lies$1
	shift
	printf '%s\n' "$@" >"$_file.new"
	mv "$_file.new" "$_file"
	: >"$_file.told"
}

# has_lied N...: each has, since it was last told to.
has_lied() {
	for _n; do
		[ -s "$OBJ/lies$_n.told" ] || return 1
	done
}

# lying N LIE works|fails COMMAND...: the log must tell that lie meanwhile.
lying() {
	_liar=$1 _lie=$2 _outcome=$3
	shift 3
	lies "$_liar" "$_lie"
	"$_outcome" "log $_liar: $_lie" "$@"
	has_lied "$_liar" || fail "$_what: that lie was not told"
	lies "$_liar"
}

# names [N...]: the last command named those logs, and no other.
names() {
	same "$_what: the logs that are named in: $(cat "$SAID")" \
	    "$(for _n; do url_of "$_n"; done | sort | xargs)" \
	    "$(grep -o 'https://[0-9.]*:[0-9]*' "$SAID" | sort -u | xargs)"
}

# blamed N REASON COMMAND LIE...: each lie stops the command, which names the
# log and gives that reason.
blamed() {
	_culprit=$1 _reason=$2 _command=$3
	shift 3
	for _each; do
		lying "$_culprit" "$_each" fails "$_command"
		names "$_culprit"
		said "$_reason"
	done
}

# caught N REASON COMMAND LIE...: the same for a wrong number that is well
# formed. The logs' checks cannot tell whose it is, and must blame nobody.
caught() {
	_culprit=$1 _reason=$2 _command=$3
	shift 3
	for _each; do
		lying "$_culprit" "$_each" fails "$_command"
		names
		said "$_reason" "cannot tell which"
	done
}

# spoil_letters N COMMAND ROUND...: the lies that any round's letters allow.
spoil_letters() {
	_spoiler=$1 _run=$2
	shift 2
	for _round; do
		blamed "$_spoiler" "round $_round," "$_run" "alter $_round"
		blamed "$_spoiler" "is malformed" "$_run" \
		    "lengthen $_round" "part-longer $_round"
		blamed "$_spoiler" "does not open" "$_run" \
		    "unseal $_round" "stale $_round"
		blamed "$_spoiler" "is missing" "$_run" "omit $_round"
		blamed "$_spoiler" "is repeated" "$_run" "repeat $_round"
	done
}

# forgive: makes the device forget its logs' faults.
forgive() {
	settled
	rm "$LARCH_HOME/larch.book"
	ssh-larch refill >"$OBJ/forgiven" 2>&1 ||
	    fail "after $_what: refill: $(cat "$OBJ/forgiven")"
}

# metric_of N NAME
metric_of() {
	curl -ksS --noproxy '*' -m 60 "$(url_of "$1")/metrics" |
	    sed -n "s/^larchd_$2 //p"
}

# no_runs_at N...: none of those logs has a run in its memory.
no_runs_at() {
	for _n; do
		[ "$(metric_of "$_n" runs_open)" = 0 ] || return 1
	done
}

# rows_at N TABLE
rows_at() {
	sqlite3 -cmd '.timeout 60000' "$OBJ/log$1/log.db" \
	    "SELECT count(*) FROM $2"
}

# loot_of N...: the files in which those logs keep every presignature.
loot_of() {
	for _n; do
		echo "$OBJ/lies$_n.loot"
	done
}

# linger ERROR N...: starts a thief with a copy of the device and those logs'
# help, who prepares requests and then waits. Each must get that error.
linger() {
	_error=$1
	shift
	rm -rf "$OBJ/go" "$OBJ/stolen"
	: >"$OBJ/thief.out"
	cp -a "$LARCH_HOME" "$OBJ/stolen"
	# shellcheck disable=SC2046
	thief quorum-linger "$OBJ/go" "$_error" "$OBJ/stolen" $(loot_of "$@") \
	    >>"$OBJ/thief.out" 2>&1 &
	THIEF_PID=$!
	eventually grep -q waiting "$OBJ/thief.out" ||
	    fatal "the thief is not ready: $(cat "$OBJ/thief.out")"
}

# thwarted DESCRIPTION: lets that thief go on.
thwarted() {
	touch "$OBJ/go"
	wait "$THIEF_PID" || fail "$1: $(cat "$OBJ/thief.out")"
}

# Errors of a log.
REVOKED=5 BUSY=14 NOT_FOUND=17 CONFLICT=18
