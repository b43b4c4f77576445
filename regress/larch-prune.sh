# SPDX-License-Identifier: ISC
# A log drops records only once they are exported, and only as the owner signed.

tid="prune"

. "$SRC/lib/owner.sh"
. "$SRC/lib/history.sh"

# prune_gives STATUS DESCRIPTION ARGS...: standard output is the caller's.
prune_gives() {
	_expected=$1 _what=$2
	shift 2
	${AS:-as_owner} prune "$@" 2>"$SAID"
	same "$_what: status" "$_expected" $?
}

prune_all() {
	prune_gives 0 "$1" --before 2100-01-01 >"$OBJ/all"
}

basics() {
	serve
	larch_enroll
	new_key blog
	pile 511
	signs "a login after many" blog
	as_owner audit --json >"$OBJ/audit"

	prune_gives 0 "a prune" --before "$(after 300)" -f "$OBJ/$DB.old"
	said "Exported 300 records"
	head -n 300 "$OBJ/audit" | cmp - "$OBJ/$DB.old" || fail "another export"
	same "the export's mode" 600 "$(stat -c %a "$OBJ/$DB.old")"
	same "records at the log" 212 "$(stored)"
	same "the rest keep their numbers" "301 512 212" \
	    "$(numbers ssh-larch audit --json)"
	all_clean "after a prune"
	said "pruned records up to"

	prune_all "a second prune"
	tail -n 212 "$OBJ/audit" | cmp - "$OBJ/all" || fail "another export"
	same "records at the log" 0 "$(stored)"
	# The device now shows a signed head whose record is gone.
	all_clean "with no record left"
	signs "a login after that" blog
	answers "$LOG_PORT" || fail "the log takes a prune for a rollback"
	same "its number" 513 "$(audited number)"
	stop_log
}

on_each_database basics
use_log main
serve
larch_enroll
new_key blog
pile 767
signs "a login after many" blog
old=$(after 100)

verbose "$tid: an export that fails"
prune_gives 1 "a name that is taken" --before "$old" -f "$OBJ/audit"
said "it exists" "Nothing was pruned"
prune_gives 1 "no such folder" --before "$old" -f "$OBJ/no/file"
prune_gives 1 "discarded" --before "$old" >/dev/null
said "would not keep"
prune_gives 1 "a full disk" --before "$old" --yes >/dev/full
said "Cannot export"
prune_gives 1 "a reader that leaves" --before "$(after 700)" | true
prune_gives 2 "no such time" --before soon
prune_gives 0 "nothing so old" --before 2001-01-01 >"$OBJ/none"
said "nothing to drop"
same "records after all that" 768 "$(stored)"

verbose "$tid: a head that is not the log's"
head=$(sql "SELECT quote(head) FROM waymarks WHERE seq = 256")
sql "UPDATE waymarks SET head = zeroblob(32) WHERE seq = 256"
prune_gives 1 "a log with another head" --before "$(after 300)" >"$OBJ/out"
said "has not confirmed" "Keep this export"
same "records at that log" 768 "$(stored)"
all_clean "a log that has not obeyed"
sql "UPDATE waymarks SET head = $head, latest = latest + 999 WHERE seq = 256"
prune_gives 1 "a cut with too early a time" --before "$(after 300)" >"$OBJ/out"
said "has not confirmed"
same "records after that cut" 768 "$(stored)"
sql "UPDATE waymarks SET latest = latest - 999 WHERE seq = 256"
operator backup "$OBJ/backup" >/dev/null 2>&1 || fatal "no backup"
prune_gives 0 "again, as CSV" --before "$(after 300)" --csv >"$OBJ/out"
same "its lines" 301 "$(wc -l <"$OBJ/out")"

verbose "$tid: a rekey"
rekey
all_clean "after a rekey"
fails "the old code" with "$OLD_CODE" as_owner prune --before 2100-01-01
same "records after the old code" 468 "$(stored)"

verbose "$tid: gaps that the owner did not sign"
sql "CREATE TABLE kept AS SELECT * FROM waymarks"
sql "DELETE FROM waymarks WHERE seq < 512;
    UPDATE waymarks SET stubs = zeroblob(60) WHERE seq = 512"
owner_check_gives 3 "a floor above the cut"
said "are missing"
check_gives 3 "a floor above the cut"
same "the rest is still shown" "513 768 256" "$(numbers as_owner audit --json)"
prune_gives 0 "a broken chain" --before 2100-01-01 --yes >"$OBJ/out"
same "it is never pruned" 468 "$(stored)"
sql "DELETE FROM waymarks; INSERT INTO waymarks SELECT * FROM kept;
    DROP TABLE kept"

verbose "$tid: a restore"
stop_log
works "restoring" operator restore --force "$OBJ/backup"
serve
same "the pruned records do not come back" 468 "$(stored)"
works "opening" here approve --restored "$DEVICE"
all_clean "after a restore"

verbose "$tid: a device that was off"
cp -p "$LARCH_HOME/device" "$OBJ/unaware"
signs "a login whose end is lost" blog
cp -p "$OBJ/unaware" "$LARCH_HOME/device"
prune_all "while it is off"
signs "its next login" blog
all_clean "its own record was pruned unchecked"

for thefts in 1 5; do
	verbose "$tid: $thefts thefts while it is off"
	rm -rf "$LOG_DIR.thief"
	cp -Rp "$LARCH_HOME" "$LOG_DIR.thief"
	for _ in $(seq $thefts); do
		on thief signs "the thief" blog
	done
	AS=here prune_gives 3 "on the device" --before 2100-01-01 -f "$OBJ/x"
	AS=
	said "did not send" "Nothing was pruned"
	[ -z "$(find "$OBJ" -name 'x*')" ] || fail "a file was left"
	prune_all "from elsewhere"
	check_gives 3 "the device still notices"
	said "were pruned"
	works "acknowledging" ssh-larch audit --acknowledge
	all_clean "acknowledged"
done

verbose "$tid: an hourly limit"
works "a limit" as_owner limit "$DEVICE" 2
fails "pruned records still count" larch_sign blog
said "per hour"
works "no limit" as_owner limit "$DEVICE" none
signs "a login" blog
works "a limit" as_owner limit "$DEVICE" 1000
prune_all "under a limit"
same "the last hour stays" 1 "$(stored)"
