# SPDX-License-Identifier: ISC
# Labels, the listings, and cancelling invitations.

tid="larchd labels"
. "$SRC/lib/larchd.sh"

ZOE="Zoë O'Neil, \"ops\"; --"

invite() {
	operator invite --url "$LOG_URL" "$@"
}

# label_of NUMBER
label_of() {
	operator accounts --json "$1" |
	    python3 -c 'import json; print(json.loads(input())["label"])'
}

# restore_afresh FILE: into a log that has nothing but its key.
restore_afresh() {
	if [ -n "$DATABASE" ]; then
		DATABASE=$(new_database restored)
	else
		rm "$LOG_DIR"/log.db*
	fi
	works "restore afresh" operator restore \
	    ${DATABASE:+--database "$DATABASE"} "$1"
}

labels() {
	serve
	invitation=$(invite --label " $ZOE ")
	works "an open invitation" operator invitations
	said "  $ZOE  open "
	fails "its label again" invite --label "zoë o'neil,  \"OPS\"; --"
	said "an open invitation has the label \"$ZOE\""
	fails "suspending it" operator suspend "$ZOE"
	said "no account yet" "larchd cancel"

	larch_enroll 5 "$invitation"
	same "invitations that are left" "" "$(operator invitations --json)"
	same "the account's label" "$ZOE" "$(label_of 1)"
	works "before any use" operator accounts
	said LABEL "  active " " never " " live, 5 dealt" "1        $ZOE  "
	new_key key
	signs "a login" key
	works "its device" operator devices "$ZOE"
	said "$DEVICE  active " " live, 4 dealt"
	unsaid never
	works "in JSON" operator accounts --json "$ZOE"
	said '"supply":{"live":1,"dealt":4,"quorums":[]}'
	unsaid '"last_used":0'
	fails "an account's label again" invite --label "$ZOE"
	said "account 1 has the label"
	fails "cancelling too late" operator cancel "$ZOE"
	said "larchd suspend"

	works "suspend" operator suspend "$ZOE"
	said "Account 1 ($ZOE) is suspended."
	fails "a login while suspended" larch_sign key
	said "has suspended this account"
	unsaid Neil
	works "resume" operator resume "$ZOE"
	signs "a login after that" key
	get /metrics | cat - "$LOG_DIR.out" "$LARCH_HOME"/* 2>/dev/null |
	    grep -qa Neil && fail "the label has left the database"

	bob=$(invite --label bob)
	invite >/dev/null
	id=$(operator invitations --json | grep '"label":null' | json_field id)
	fails "taking an invitation's label" operator label 1 Bob
	fails "one of two is unknown" operator cancel bob nobody
	said "nothing was cancelled" '"nobody"'
	works "cancel by label and by id" operator cancel BOB "$id"
	said "Cancelled 2 invitations."
	fails "a cancelled invitation" env LARCH_HOME="$OBJ/bob.$DB" \
	    ssh-larch enroll "$bob"
	said "unknown or already used"
	invite --label bob >/dev/null
	sql "UPDATE invitations SET expires = $(($(date +%s) - 1))"
	works "an expired invitation frees its label" invite --label bob
	same "their states" "expired open" \
	    "$(operator invitations --json | json_field state | xargs)"
	stop_log

	operator backup "$OBJ/old.$DB" >/dev/null
	works "another label" operator label "$ZOE" zoe@example.org
	operator backup "$OBJ/new.$DB" >/dev/null
	works "an older backup" operator restore --force "$OBJ/old.$DB"
	same "the later label stays" zoe@example.org "$(label_of 1)"
	restore_afresh "$OBJ/old.$DB"
	same "the backup's label" "$ZOE" "$(label_of 1)"
	works "a newer backup" operator restore --force "$OBJ/new.$DB"
	same "the later label comes" zoe@example.org "$(label_of 1)"
	works "confirm-owner" operator confirm-owner zoe@example.org \
	    "$(operator accounts --json | json_field owner_key)"
	works "no label" operator label zoe@example.org ""
	works "a backup that has one" operator restore --force "$OBJ/new.$DB"
	same "a label that was removed" None "$(label_of 1)"
	works "a log without labels" operator accounts
	unsaid LABEL
}
on_each_database labels

use_log labels_sqlite
for label in 12345 0123456789abcdef " " "$(printf 'a\033[2Jb')" \
    "$(printf 'a\nb')" "$(printf 'Zo\353')" "$(printf %0129d 0)x"; do
	fails "a bad label" operator label 1 "$label"
	said "the label "
done
works "a label" operator label 1 "$ZOE"

# A restore can leave one label on two accounts.
sql "INSERT INTO accounts (number, owner, created, suspended, label)
    SELECT 2, randomblob(16), created, 0, label FROM accounts"
fails "two with one label" operator suspend "$ZOE"
said "accounts 1 and 2 both have"
works "telling them apart" operator label 2 other

start_log
start_liar
invitation=$(invite --label carol)
fault /v2/confirm swallow
kill_when_held env LARCH_HOME="$OBJ/carol" ssh-larch enroll "$invitation"
works "an enrolment under way" operator invitations
said enrolling
works "cancel that" operator cancel carol
same "devices" 1 "$(sql "SELECT COUNT(*) FROM devices")"
fails "going on with it" env LARCH_HOME="$OBJ/carol" \
    ssh-larch enroll "$invitation"
stop_log

if larchd_has_postgres; then
	invite --label dave >/dev/null
	works "migrate" operator migrate --database "$(new_database moved)"
	same "the label after a move" "$ZOE" "$(label_of 1)"
	works "an invitation's too" operator invitations
	said " dave "
fi
