# SPDX-License-Identifier: ISC
# With the recovery code alone, a new machine takes over a lost device's keys.

tid="replacing a device"

. "$SRC/lib/owner.sh"
. "$SRC/lib/replace.sh"

start_log
start_liar
enroll_recoverable --presignatures 5 "$(larch_invite)"
old=$DEVICE
works "a key in the folder" ssh-larch register prod.example.org -N ''
larch_register router "$OBJ/my router" ecdsa
signs "before" device/id_prod.example.org
works "a limit" as_owner limit "$old" 50

# An older program makes keys without sealing them.
mv "$LARCH_HOME/larch.recoverable" "$OBJ"
larch_register unsealed
mv "$OBJ/larch.recoverable" "$LARCH_HOME"

as_owner invite 2>/dev/null | on desk ssh-larch enroll --json \
    --presignatures 5 - >/dev/null || fatal "no second device"
on desk larch_register desk
rekey
works "a second batch" ssh-larch refill --presignatures 5
works "approving it" approve_waiting "$old"

# A thief wants the first key's file, and one of the folder's own.
mkdir "$OBJ/thief"
larch_register first "$OBJ/thief/ID_prod.example.org"
larch_register second "$OBJ/thief/device"

fails "in the old folder" replace "$old"
said "already enrolled"
LARCH_HOME=$OBJ/new
fails "no terminal and no --yes" here replace laptop
said "--yes" "beyond its first" "prod.example.org" "id_first~" "id_second~"
sed -n '/will be lost/,$p' "$SAID" | grep -q unsealed || fail "no lost key"
echo "$CODE" >"$OBJ/code"
fails "the answer no" on_terminal "ssh-larch replace --owner laptop <$OBJ/code" \
    "(yes/no)" no
echo mine >"$LARCH_HOME/my router"
fails "a file in the way" replace laptop
said "my router already exists"
rm "$LARCH_HOME/my router"
same "after those" "active active" "$(states)"

# The thief adds a key while the owner reads the list.
mkfifo "$OBJ/typed"
printf '#!/bin/sh\n[ -e "%s" ] && exec echo\ntouch "%s"\ncat "%s"\n' \
    "$OBJ/asked" "$OBJ/asked" "$OBJ/typed" >"$OBJ/askpass"
chmod +x "$OBJ/askpass"
SSH_ASKPASS=$OBJ/askpass SSH_ASKPASS_REQUIRE=force setsid -w \
    ssh-larch replace --owner --yes laptop <"$OBJ/code" >"$OBJ/race" 2>&1 &
race=$!
eventually test -e "$OBJ/asked" || fatal "not asked: $(cat "$OBJ/race")"
LARCH_HOME=$OBJ/device
larch_register late
LARCH_HOME=$OBJ/new
echo >"$OBJ/typed"
! wait $race || fail "a key was not shown"
grep -q "added a key" "$OBJ/race" || fail "$(cat "$OBJ/race")"
same "after that" "frozen active" "$(states)"

replace laptop >"$OBJ/config" 2>"$SAID" || fatal "replace: $(cat "$SAID")"
said " late " "has replaced $old"
heir=$(this_device)
same_key device/id_prod.example.org new/id_prod.example.org
same_key "my router" "new/my router"
same "the configuration" "$(realpath "$OBJ/new")/id_prod.example.org" \
    "$($REAL_SSH -F "$OBJ/config" -G prod.example.org 2>/dev/null |
    sed -n 's/^identityfile //p')"
signs "an sk key" new/id_prod.example.org
signs "a plain key" "new/my router"
check_gives 0 "the new device's check"
same "the states" "revoked active active" "$(states)"
same "the limits" "50 0 50" \
    "$(as_owner devices --json | json_field hourly_limit | xargs)"
works "running it again" replace laptop
same "the device after that" "$heir" "$(this_device)"

LARCH_HOME=$OBJ/device
fails "the old device" larch_sign device/id_prod.example.org
said revoked
same "its x" 0 "$(sqlite3 -cmd '.timeout 5000' "$LOG_DIR/log.db" \
    "SELECT length(share) FROM devices WHERE lower(hex(id)) = '$old'")"
on desk signs "the other device" desk
same "its presignatures" 4 "$(on desk presignatures_left)"
on desk check_gives 0 "its check"
same "the audit" "desk prod.example.org prod.example.org router" \
    "$(as_owner audit --json | json_field name | sort | xargs)"
works "the owner's check" as_owner audit --check

# Its keys live on, so no command may say that they have stopped.
for order in revoke freeze thaw replace; do
	fails "$order, of the old device" as_owner $order "$old"
	said "now sign on device $heir"
done

rekey
LARCH_HOME=$OBJ/third
works "a second replacement" replace "$heir"
said "beyond its first"
same_key "my router" "third/my router"
signs "on the third machine" "third/my router"
works "revoking that one" as_owner revoke "$(this_device)"
LARCH_HOME=$OBJ/fourth
fails "replacing a revoked device" replace "$heir"
said "destroyed its keys"
stop_log
