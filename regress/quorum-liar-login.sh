# SPDX-License-Identifier: ISC
# A log that lies costs a login one line, which names it.
# timeout: 900

tid="a log that lies in a login"

. "$SRC/lib/quorum-liar.sh"

SUPPLY=200
start_liars 1
start_logs 2 3
quorum_enroll 1 2 3
larch_register key
signs "an honest login" key

# survives TEXT LIE...: each costs a login one line, which has that text.
survives() {
	text=$1
	shift
	for each; do
		at2=$(rows_at 2 records) at3=$(rows_at 3 records)
		lying 1 "$each" works $PACE larch_sign key
		names_only 1
		said "$text"
		[ "$(rows_at 2 records)" -gt "$at2" ] ||
		    fail "$_what: log 2 has no record"
		[ "$(rows_at 3 records)" -gt "$at3" ] ||
		    fail "$_what: log 3 has no record"
		forgive
	done
}

NONCE=/v2/quorum/nonce SIGN=/v2/quorum/sign PULSE=/v2/quorum/pulse

survives "By elimination" other-e answer pad "replay $SIGN"
survives "nonce that this device refuses" e proof "replay $NONCE"
survives "is not answering" "truncate $NONCE" "truncate $SIGN"
survives 'If "ssh-larch devices --owner" agrees' "refuse $SIGN $REVOKED"
survives "does not serve this device's epoch" "refuse $NONCE $NOT_FOUND"

# A query would tell the liar about y, if it could choose R0.
before=$(rows_at 1 records)
survives "By elimination" other-r0
same "queries for a log with another R0" "$before" "$(rows_at 1 records)"

PACE=hurried
survives "slow or hung" "hang $NONCE" "drip $SIGN" "refuse $NONCE $BUSY"

lies 1 answer
works "a log that goes on lying" larch_sign key
signs "is then avoided in silence" key
lies 1
forgive

# It cannot stop the device, or touch the batches of the two honest logs.
honest_supply() {
	sqlite3 -cmd '.timeout 60000' "$OBJ/log3/log.db" \
	    "SELECT sum(unused) FROM quorum_batches WHERE quorum = 6"
}

for each in revoked frozen locked elsewhere; do
	lies 1 $each
	_what="a pulse that says $each"
	ssh-larch status --json >"$SAID" 2>&1
	has_lied 1 || fail "$_what: that lie was not told"
	said '"state":"active"'
	works "$_what: a login" larch_sign key
	names_only 1
	lies 1
	forgive
done

supply=$(honest_supply)
for each in more-batches used-batches no-batches; do
	lying 1 $each works ssh-larch refill
	same "$_what: the honest quorum's supply" "$supply" "$(honest_supply)"
	signs "$_what: a login" key
	settled
done

ssh-larch audit --check >"$SAID" 2>&1 ||
    fail "those lies raised an alarm: $(cat "$SAID")"

# These leave a good signature, but a chain that does not fit.
for each in chain long-chain; do
	lying 1 $each works larch_sign key
	names 1
	settled
	said "were altered"
	ssh-larch audit --acknowledge >"$SAID" 2>&1
done

# With a thief, it answers, records nothing and keeps the presignature.
cp -a "$LARCH_HOME" "$OBJ/stolen"
before=$(rows_at 1 records)/$(rows_at 1 quorum_presignatures)
lying 1 "forget $SIGN" works env LARCH_HOME="$OBJ/stolen" sh -c \
    "echo message | $SSHKEYGEN -q -Y sign -n test -f $OBJ/key"
same "$_what: its rows" "$before" \
    "$(rows_at 1 records)/$(rows_at 1 quorum_presignatures)"
flock "$OBJ/stolen/larch.upkeep" true
works "the owner's next login" larch_sign key
said "$(url_of 2) holds 1 record that this device did not send"
settled

# The honest logs obey a revocation, and the owner hears that the liar has not.
for each in "forget /v2/owner/documents" keep-shares old-standing; do
	lying 1 "$each" fails as_owner revoke "$DEVICE"
	names 1
	said "has not confirmed"
done
fails "a login after that revocation" larch_sign key
settled
stop_logs 1 2 3
