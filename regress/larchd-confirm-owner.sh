# SPDX-License-Identifier: ISC
# The operator confirms an owner's key after a restore. The unit tests of larchd
# show what the log then takes.

tid="larchd confirm-owner"
. "$SRC/lib/larchd.sh"

fixture=$SRC/misc/larchd-v1
use_log old sqlite
mkdir "$LOG_DIR"
install -m 600 "$fixture/log.key" "$LOG_DIR"
sqlite3 -bail "$LOG_DIR/log.db" <"$fixture/log.sql" ||
    fatal "cannot load the fixture"

# confirmed true|false
confirmed() {
	works "the listing" operator accounts --json
	said "\"owner_confirmed\":$1"
}

key=$(operator accounts --json | json_field owner_key)
same "the key's id" "$(sql "SELECT lower(hex(owner)) FROM accounts")" "$key"
works "the table" operator accounts
said "OWNER'S KEY" " $key"
fails "before any restore" operator confirm-owner 1 "$key"
said "never been restored"

works "restore" operator restore --in-place
fails "no key" operator confirm-owner 1
said "usage:"
fails "half a key" operator confirm-owner 1 "$(echo "$key" | cut -c1-16)"
said "32 hexadecimal digits"
fails "another key" operator confirm-owner 1 \
    "$(echo "$key" | tr 0-9a-f 1-9a-f0)"
said "not an owner's key of account 1"
fails "another account" operator confirm-owner 2 "$key"
said "there is no account"
confirmed false

works "a key in capitals and pieces" operator confirm-owner 1 \
    "$(echo "$key" | tr a-f A-F | fold -w 8)"
said "approve --owner --restored"
confirmed true
works "another restore" operator restore --in-place
confirmed false
