# SPDX-License-Identifier: ISC
# An audit reads the records that were asked for, and few others.

tid="audit --since on a long history"

. "$SRC/lib/owner.sh"
. "$SRC/lib/history.sh"

TOTAL=$(short_or_long 2560 102400)

# reads COMMAND...: how many bytes it exchanges with the log.
reads() {
	: >"$LIAR/traffic"
	"$@" >/dev/null 2>&1
	wc -c <"$LIAR/traffic"
}

# measure DESCRIPTION COMMAND...: the times are only shown.
measure() {
	_label=$1 _start=$(date +%s%N)
	shift
	"$@" >/dev/null 2>&1
	verbose "$tid: $_label: $((($(date +%s%N) - _start) / 1000000)) ms"
}

use_log main
serve
start_liar
larch_enroll
new_key blog
pile $((TOTAL - 1))
signs "a login after many" blog
recent=$(after $((TOTAL - 100)))
expected="$((TOTAL - 99)) $TOTAL 100"

for reader in ssh-larch as_owner; do
	same "$reader: the last hundred" "$expected" \
	    "$(numbers $reader audit --json --since "$recent")"
	bytes=$(reads $reader audit --since "$recent")
	[ "$bytes" -lt 250000 ] || fail "$reader reads $bytes bytes"
	[ -n "$TEST_LONG" ] || continue
	for count in 100 1000 10000 "$TOTAL"; do
		measure "$reader, $count of $TOTAL" $reader audit --check \
		    --since "$(after $((TOTAL - count)))"
	done
done
for skipped in 511 512 513; do
	same "from record $skipped" "$((skipped + 1)) $TOTAL $((TOTAL - skipped))" \
	    "$(numbers ssh-larch audit --json --since "$(after $skipped)")"
done
check_gives 0 "nothing so recent" --since 2100-01-01

verbose "$tid: a log that offers too late a waymark"
sql "UPDATE waymarks SET latest = 1"
same "nothing is hidden" "$((TOTAL - 999)) $TOTAL 1000" \
    "$(numbers ssh-larch audit --json --since "$(after $((TOTAL - 1000)))")"

verbose "$tid: a log that alters what was asked for"
sql "UPDATE records SET signed = 1 WHERE seq = $((TOTAL - 5))"
check_gives 3 "a backdated record" --since "$recent"
owner_check_gives 3 "a backdated record" --since "$recent"
sql "UPDATE records SET signed = $LONG_AGO + seq - 1 WHERE signed = 1"

verbose "$tid: a log that prunes with no statement"
sql "UPDATE waymarks SET stubs = zeroblob(60) WHERE seq = 256"
owner_check_gives 3 "a floor with no cut" --since "$recent"
check_gives 3 "a floor with no cut"
