# SPDX-License-Identifier: ISC
# A login costs the same on a large log as on an empty one: in what it reads, in
# memory and, only with TEST_LONG as noise can upset it, in time.
# alone

tid="larchd scale"
. "$SRC/lib/larchd.sh"

DEVICES=$(short_or_long 1000 10000)
RECORDS=$(short_or_long 100000 1000000)
PAIRS=$(short_or_long 100 1000)
LIVE_PAIRS=$(short_or_long 5 100)

# copies TABLE COUNT COLUMNS: adds rows made from the first, with i from 0.
copies() {
	sql "INSERT INTO $1 WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL
	    SELECT i + 1 FROM n WHERE i + 1 < $2)
	    SELECT $3 FROM n, (SELECT * FROM $1 LIMIT 1) AS one" ||
	    fatal "cannot fill $1"
}

fill() {
	if [ "$DB" = sqlite ]; then
		random="randomblob(16)"
	else
		random="decode(md5(i::text), 'hex')"
	fi
	copies accounts "$DEVICES" "i + 2, $random, created, 0, 0, 0, 0,
	    restore, 0, 0, confirmed, label, 0"
	copies devices "$DEVICES" "i + 2, $random, i + 2, flags, enrolled,
	    last_used, 0, 0, next_index, end_index, $((RECORDS / DEVICES)), head,
	    commitment, wrap, last_request, share, 0, $random, live"
	copies batches "$DEVICES" "i + 2, first_index, size, received, approved,
	    uploaded, digest, previous, address, seed"
	copies presignatures "$DEVICES" "i + 2, first_index, block"
	copies live_keys "$DEVICES" "i + 2, context, commitment, sealed"
	copies records "$RECORDS" "2 + i % $DEVICES, 1 + i / $DEVICES,
	    i / $DEVICES, signed, nonce, name, note, address, kind, body"
	[ "$DB" = sqlite ] || sql "CHECKPOINT"
}

peak_kib() {
	awk '$1 == "VmHWM:" { print $2 }' "/proc/$1/status"
}

# A login reads some pages of SQLite's file, and no scan fits into this.
MAX_READ=1000000

# 0 where the kernel does not tell.
bytes_read() {
	grep -s ^rchar: "/proc/$1/io" | awk '{ n = $2 } END { print n ? n : 0 }'
}

# PostgreSQL adds a connection's counts to these as it ends.
records_read() {
	pg_sql "$1" "SELECT seq_tup_read + idx_tup_fetch
	    FROM pg_stat_user_tables WHERE relname = 'records'"
}

# measure COMMAND PAIRS: the thief logs in at both logs in turn.
measure() {
	before=$(bytes_read "$large_pid")
	thief "$1" "$LARCH_HOME" "$large_home" "$2" >"$OBJ/times" ||
	    fatal "$1: cannot log in"
	read -r empty large <"$OBJ/times"
	peak=$(peak_kib "$large_pid")
	verbose "$tid: $1: empty: $empty us, $(peak_kib "$LOG_PID") KiB;" \
	    "$DEVICES devices, $RECORDS records: $large us, $peak KiB"
	[ -z "$TEST_LONG" ] || [ $((large * 10)) -le $((empty * 12)) ] ||
	    fail "$1: a large log is slower"
	[ -z "$TEST_LONG" ] || [ "$peak" -lt $((256 * 1024)) ] ||
	    fail "$1: larchd takes $peak KiB"
	[ "$peak" -le $(($(peak_kib "$LOG_PID") + 4096)) ] ||
	    fail "$1: a large log takes more memory"
	each=$((($(bytes_read "$large_pid") - before) / $2))
	[ "$each" -le $MAX_READ ] || fail "$1: a login reads $each bytes"
}

scale() {
	serve --login-rate 1000
	larch_enroll 5000
	new_key key
	signs "the record to copy" key
	fill
	large_home=$LARCH_HOME large_pid=$LOG_PID large_database=$DATABASE

	use_log "empty_$DB" "$DB"
	LOG_PORT=$((PORT + 3))
	LOG_URL=https://127.0.0.1:$LOG_PORT
	serve --login-rate 1000
	larch_enroll 5000

	measure compare "$PAIRS"
	measure live-compare "$LIVE_PAIRS"
	kill "$large_pid"
	wait "$large_pid"
	stop_log
	[ "$DB" = sqlite ] ||
	    [ "$(records_read "$large_database")" -lt "$RECORDS" ] ||
	    fail "a login reads other devices' records"
	LOG_PORT=$((PORT + 1))
	LOG_URL=https://127.0.0.1:$LOG_PORT
}

on_each_database scale
