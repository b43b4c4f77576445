# SPDX-License-Identifier: ISC
# Shared by the tests that need a long history of records.

LONG_AGO=1600000000

# pile COUNT: gives $LARCH_HOME's sole log so many records of the key "blog",
# a second apart from $LONG_AGO on. The log makes their waymarks at the next
# login whose number is a multiple of 256.
pile() {
	thief pile "$LARCH_HOME" "$1" $LONG_AGO >"$OBJ/pile.sql" ||
	    fatal "cannot make records"
	if [ -n "$DATABASE" ]; then
		sed "s/X'/'\\\\x/g" "$OBJ/pile.sql" >"$OBJ/pile.pg"
		sql "\\i $OBJ/pile.pg"
	else
		sql ".read $OBJ/pile.sql"
	fi >/dev/null || fatal "cannot store records"
	# A login has too little time to check them all on a busy machine.
	ssh-larch status >"$SAID" 2>&1 || fatal "no status: $(cat "$SAID")"
}

# after N: the time that follows the first N of those records.
after() {
	echo "@$((LONG_AGO + $1))"
}

stored() {
	sql "SELECT COUNT(*) FROM records"
}

# numbers COMMAND...: the first and last number of its records, and their count.
numbers() {
	"$@" 2>/dev/null | json_field number |
	    awk 'NR == 1 { first = $0 } END { print first, $0, NR }'
}

# owner_check_gives STATUS DESCRIPTION [AUDIT ARGS...]
owner_check_gives() {
	_expected=$1 _what=$2
	shift 2
	as_owner audit --check "$@" >"$SAID" 2>&1
	same "$_what: status of the owner's --check" "$_expected" $?
}

# all_clean DESCRIPTION
all_clean() {
	owner_check_gives 0 "$1"
	unsaid WARNING
	check_gives 0 "$1"
	unsaid WARNING
}
