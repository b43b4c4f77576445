# SPDX-License-Identifier: ISC
# A frozen device can neither sign nor add a key, until the owner thaws it.

tid="freezing and thawing"

. "$SRC/lib/owner.sh"

entries() {
	sqlite3 -cmd '.timeout 5000' "$LOG_DIR/log.db" "SELECT
	    (SELECT count(*) FROM entries) + (SELECT count(*) FROM names)"
}

start_log
start_liar
larch_enroll 10
larch_register key
larch_register plain "$OBJ/plain" ecdsa
works "thawing what is not frozen" as_owner thaw "$DEVICE"
said "is not frozen"

fault /v2/owner/documents ignore
fails "a freeze that the log ignores" as_owner freeze "$DEVICE"
said "not complete"
unsaid Froze
fault

works "freezing" as_owner freeze "$DEVICE"
works "freezing again" as_owner freeze "$DEVICE"
same "the state" frozen "$(states)"
fails "a dealt signature" larch_sign key
said "ssh-larch thaw --owner"
fails "a live signature" larch_sign plain
before=$(entries)
for type in sk ecdsa; do
	fails "a new $type key" \
	    ssh-larch register new --type $type -f "$OBJ/new" -N ''
	said frozen
done
same "names and entries" "$before" "$(entries)"

rekey
fails "after a rekey" larch_sign key
fault /v2/owner/documents ignore
fails "a thaw that the log ignores" as_owner thaw "$DEVICE"
unsaid "can sign again"
fault
works "thawing" as_owner thaw "$DEVICE"
said "can sign again"
signs "dealt, after the thaw" key
signs "live, after the thaw" plain
check_gives 0 "the device's check"

# The earlier thaw must not lift a later freeze.
works "a second freeze" here freeze "$DEVICE"
fails "signing after it" larch_sign key
works "revoking" as_owner revoke "$DEVICE"
said "ssh-larch freeze"
for order in thaw freeze; do
	fails "$order, of a revoked device" as_owner $order "$DEVICE"
	said "has been revoked"
done
stop_log
