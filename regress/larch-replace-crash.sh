# SPDX-License-Identifier: ISC
# A replacement at one log that is killed at any step, or lied to, loses no key.

tid="an interrupted replacement"

. "$SRC/lib/owner.sh"
. "$SRC/lib/replace.sh"

DOCUMENTS=/v2/owner/documents
LIST=1 FREEZE=10

start_log
start_liar
enroll_recoverable "$(larch_invite)"
old=$DEVICE
larch_register a
larch_register b "$OBJ/b" ecdsa

# Each run starts from the last one's wreck.
LARCH_HOME=$OBJ/new
kill_replace laptop $DOCUMENTS swallow $FREEZE
same "before the freeze" active "$(states)"
cp "$LARCH_HOME/larch.heir" "$OBJ/heir"
kill_replace laptop $DOCUMENTS stall $FREEZE
kill_replace laptop $DOCUMENTS swallow $LIST
same "the freeze comes first" frozen "$(states)"
kill_replace laptop $DOCUMENTS stall $LIST
works "the owner is told" as_owner devices
said "ssh-larch replace --owner"

# A thaw ends the attempt, and the old device is as it was.
kill_replace laptop /v2/owner/replace swallow
works "thawing" as_owner thaw "$old"
LARCH_HOME=$OBJ/device
signs "the old device after it" a
check_gives 0 "its check"
LARCH_HOME=$OBJ/new
cmp -s "$LARCH_HOME/larch.heir" "$OBJ/heir" || fail "another heir was drawn"

# The log takes the switch, but does not bear it out.
for lie in keep-old-epoch hide-rekeys; do
	fault $DOCUMENTS $lie
	fails "a log that lies, $lie" replace laptop
	no_key_files $lie
done
fault

# That machine is lost too. Only the list has the shift now.
heir=$(as_owner devices --json | grep "\"replaces\":\"$old" | json_field device)
rm -r "$LARCH_HOME"
fails "the first device again" replace "$old"
said "now sign on device $heir"
kill_replace "$heir" /v2/owner/replace stall
kill_replace "$heir" /v2/live/ask stall
kill_replace "$heir" /v1/name stall
kill_replace "$heir" /v2/entry stall
no_key_files "before the entries"
works "finishing" replace "$heir"

# A kill between a key's two files, and one while a file is being written.
rm "$LARCH_HOME/a" "$LARCH_HOME/b" "$LARCH_HOME/b.pub" "$LARCH_HOME/keys"
: >"$LARCH_HOME/larch.key"
works "finishing the files" replace "$heir"
said "Host a" "Host b"
for key in a b; do
	same_key $key new/$key
	signs "key $key" new/$key
done
same "the devices" "revoked revoked active" "$(states)"
check_gives 0 "the device's check"
works "the owner's check" as_owner audit --check

# The old code opens the shift in an unfinished list, so a rekey ends that heir.
heir=$(this_device)
LARCH_HOME=$OBJ/third
kill_replace "$heir" /v2/owner/replace swallow
cp "$LARCH_HOME/larch.heir" "$OBJ/heir"
rekey
kill_replace "$heir" /v2/owner/replace stall
! cmp -s "$LARCH_HOME/larch.heir" "$OBJ/heir" || fail "the shift was kept"

# One that has been switched to stays, since the logs have only its x.
rekey
works "finishing after two rekeys" replace "$heir"
signs "the key after that" third/a
stop_log
