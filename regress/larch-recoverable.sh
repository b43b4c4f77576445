# SPDX-License-Identifier: ISC
# A device seals its keys for the owner only if its user has chosen that.

tid="recoverable devices"

. "$SRC/lib/owner.sh"

entries() {
	sqlite3 -cmd '.timeout 5000' "$LOG_DIR/log.db" \
	    "SELECT count(*) FROM entries"
}

recoverable() {
	ssh-larch status --json 2>/dev/null | json_field recoverable
}

start_log
start_liar
larch_enroll
same "by default" false "$(recoverable)"
larch_register key
larch_register plain "$OBJ/plain" ecdsa
works "a key with a passphrase" \
    ssh-larch register locked -f "$OBJ/locked" -N secret
same "entries, and no deeds" 3 "$(entries)"

fails "with no way to ask for a passphrase" here upgrade --recoverable
said "locked is not recoverable" "run the same command again"
same "deeds of the other keys" 5 "$(entries)"

# A rekey, as of a code that has leaked, begins while a passphrase is typed.
echo "$CODE" >"$OBJ/code"
printf '#!/bin/sh\ntouch "%s/asked"\ncat "%s/typed"\n' "$OBJ" "$OBJ" \
    >"$OBJ/askpass"
chmod +x "$OBJ/askpass"
mkfifo "$OBJ/typed"
SSH_ASKPASS=$OBJ/askpass SSH_ASKPASS_REQUIRE=force setsid -w \
    ssh-larch upgrade --owner --recoverable <"$OBJ/code" >"$OBJ/late" 2>&1 &
upgrade=$!
eventually test -e "$OBJ/asked" || fatal "not asked: $(cat "$OBJ/late")"
fault /v2/owner/documents stall 1
kill_when_held sh -c "ssh-larch rekey --owner --json <$OBJ/code"
sent=$(grep -c '^/v2/entry ' "$LIAR/requests")
echo secret >"$OBJ/typed"
! wait $upgrade || fail "sealed during a rekey: $(cat "$OBJ/late")"
fails "registering during a rekey" ssh-larch register new -f "$OBJ/new" -N ''
same "deeds sent during a rekey" "$sent" \
    "$(grep -c '^/v2/entry ' "$LIAR/requests")"
rekey

echo "$CODE" >"$OBJ/code"
works "with the passphrase" on_terminal \
    "ssh-larch upgrade --owner --recoverable <$OBJ/code" "passphrase for" secret
said "This device is recoverable"
works "once more" here upgrade --recoverable
same "a deed for each key" 6 "$(entries)"
larch_register new
same "a new key's deed" 8 "$(entries)"

stop_log
sqlite3 "$LOG_DIR/log.db" "DELETE FROM entries WHERE seq > 4"
start_log
signs "signing" key
same "deeds that the log had lost" 8 "$(entries)"
check_gives 0 "the device's check"

LARCH_HOME=$OBJ/asked-yes
works "yes, at a terminal" on_terminal "ssh-larch enroll $(larch_invite)" \
    "recoverable? (yes/no)" yes
said "can take the keys too"
same "after yes" true "$(recoverable)"

# Silence takes half a minute.
if [ -n "$TEST_LONG" ]; then
	LARCH_HOME=$OBJ/asked-silence
	works "silence" on_terminal "ssh-larch enroll $(larch_invite)"
	said "which means no"
	same "after silence" false "$(recoverable)"
fi
stop_log
