# SPDX-License-Identifier: ISC
# Five logs bear two liars, and a thief who has both.
# timeout: 900

tid="two dishonest logs of five"

. "$SRC/lib/quorum-liar.sh"

SUPPLY=40
start_liars 1 3
start_logs 2 4 5
quorum_enroll 1 2 3 4 5
larch_register key

lies 1 answer
lies 3 proof
works "a login" larch_sign key
has_lied 1 3 || fail "$_what: a lie was not told"
names 1 3
signs "the next one avoids both" key
settled

refill() {
	ssh-larch refill --presignatures 42
}

lies 3
blamed 1 "seen other values" refill "alter 4"

# Two complaints are too few to convict an honest log.
lies 1 "accuse 4 2"
lying 3 "accuse 4 2" fails refill
names 1 2 3
unsaid "because of"
lies 1 "other-point 7"
lying 3 "other-point 7" fails refill
said "shares are inconsistent"
lies 1

works "cheats" thief quorum-cheat "$LARCH_HOME" "$(loot_of 1)" "$(loot_of 3)"
said "a presignature twice" "different requests" "h = 0"
works "the device catches up" ssh-larch refill --presignatures $SUPPLY

linger $NOT_FOUND 1 3
lies 1 "alter 1"
lies 3 other-share
works "a rekey, in which both deal wrongly" as_owner rekey --json
said "Other logs dealt instead"
has_lied 1 3 || fail "$_what: a lie was not told"
thwarted "after the switch"
lies 1
lies 3
works "a refill in the new epoch" ssh-larch refill --presignatures 4
stop_logs 1 3
works "a login with the honest logs alone" larch_sign key
settled
stop_logs 2 4 5
