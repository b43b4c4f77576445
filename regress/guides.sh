# SPDX-License-Identifier: ISC
# Runs the commands of the guides as they are written, with our paths, ports
# and ids in place of the examples'.

tid="commands in the guides"
. "$SRC/lib/adopt.sh"
. "$SRC/lib/larchd.sh"

larchd_has_postgres || skip "built without PostgreSQL"
start_postgres

# Each guide's displayed commands, one to a line.
{
	sed -n 's/^\t\$ //p' "$TOP/README.psipk"
	sed -n '/^```/,/^```$/{s/^\$ //;p}' "$TOP/docs/larch.md"
	sed -n '/^    /{:a;/\\$/{N;s/\\\n *//;ba};s/^ *//p}' "$TOP/docs/larchd.md"
} | grep -E '^(larchd|ssh-larch|ssh-psipk|sshd) ' | sed 's/  *#.*//' |
    sort -u >"$OBJ/commands"
: >"$OBJ/done"

# find_command PATTERN: sets $COMMAND to the one that matches, made ours.
find_command() {
	grep -e "$1" "$OBJ/commands" >"$OBJ/found"
	[ "$(wc -l <"$OBJ/found")" -eq 1 ] || fatal "not one command like $1"
	cat "$OBJ/found" >>"$OBJ/done"
	COMMAND=$(sed -e "s|/var/lib/larchd|$LOG_DIR|" \
	    -e "s|/var/backups/larchd|$OBJ|" \
	    -e "s|[a-z]*\.csv|$OBJ/&|g" \
	    -e "s|0.0.0.0:8443|127.0.0.1:$LOG_PORT|" \
	    -e "s|https://log.example.org:8443|$LOG_URL|" \
	    -e "s|postgresql://[^ ]*|'$DATABASE'|" \
	    -e "s|records-2030|$OBJ/&|" \
	    -e "s|ACCOUNT KEY-ID|1 $OWNER_KEY|" \
	    -e "s|DEVICE BATCH|$APPROVAL|" -e 's/ 7 / 1 /' "$OBJ/found")
}

# run PATTERN [INPUT]: the input is the recovery code unless given.
run() {
	find_command "$1"
	echo "${2:-$CODE}" >"$OBJ/code"
	works "$COMMAND" sh -c "$COMMAND" <"$OBJ/code"
}

run_server() {
	find_command "$1"
	sh -c "exec $COMMAND" 2>>"$LOG_DIR.out" &
	LOG_PID=$!
	eventually answers "$LOG_PORT" || fatal "$COMMAND: no answer"
}

chmod 700 "$HOME/.ssh"
cp "$OBJ/ssh-ed25519.pub" "$HOME/.ssh/authorized_keys"
run '^ssh-psipk check'
run '^sshd -t'

use_log guide
run_server '^larchd serve.*8443$'
run '^larchd invite.*8443$'
run '^ssh-larch enroll' "$(cat "$SAID")"
CODE=$(sed -n '/^ *larch-/,/^$/p' "$SAID")
run '^ssh-larch register.*--type ecdsa'
run '^ssh-larch register prod'
key=$($REAL_SSH -G prod.example.org | sed -n 's/^identityfile //p')
cp "$key" "$key.pub" "$OBJ" || fatal "ssh_config does not name the key"
key=${key##*/}
signs "the registered key" "$key"
# These hosts run the stock sshd.
new_host web db
write_config "Host web db"
run '^ssh-larch adopt --dry-run'
run '^ssh-larch adopt web'
find_command '^ssh-larch adopt --retire'
works "$COMMAND" on_terminal "$COMMAND" "(yes/no)" yes
run '^ssh-larch coverage'
row db "recorded 0"
use_agent
run '^ssh-larch add'
said "only for db"
no_agent
run '^ssh-larch audit'
said prod.example.org
run '^ssh-larch prune'
run '^ssh-larch upgrade'
said "signs live"
run '^ssh-larch invite'
said larch-invite-

sed -n '/^```csv/,/^```$/{/```/!p}' "$TOP/docs/larchd.md" >"$OBJ/people.csv"
run '^larchd invite.*--csv'
run '^larchd invitations'
said bob@example.org
run '^larchd cancel'
run '^larchd accounts'
run '^larchd label'
run '^larchd devices'
run '^larchd suspend'
fails "a suspended account" larch_sign "$key"
run '^larchd resume'
run '^larchd backup'
stop_log
rm "$LOG_DIR"/log.db*
run '^larchd restore'
OWNER_KEY=$(operator accounts --json | json_field owner_key)
run '^larchd confirm-owner'
DATABASE=$(new_database guide)
run '^larchd migrate'
run_server '^larchd serve.*--database'

fails "a restored log" larch_sign "$key"
find_command '^ssh-larch approve.*--restored'
works "$COMMAND" on_terminal "$COMMAND <$OBJ/code" "(yes/no)" yes
signs "after a restore and a move" "$key"
run '^ssh-larch refill'
APPROVAL=$(sed -n 's/.*approve --owner \([0-9a-f]* [0-9a-f]*\).*/\1/p' "$SAID")
run '^ssh-larch approve.*BATCH'
signs "with a presignature" "$key"
same "presignatures" 49999 "$(presignatures_left)"
stop_log

sort "$OBJ/done" | diff - "$OBJ/commands" || fail "some commands were not run"
