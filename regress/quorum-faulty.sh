# SPDX-License-Identifier: ISC

tid="logins while a log is slow or lies"

. "$SRC/lib/quorum-login.sh"

SUPPLY=200
start_logs 1 2 3
quorum_enroll 1 2 3
larch_register key

# Each log moves to another port, behind a misc/lying-log.py.
stop_logs 1 2 3
for n in 1 2 3; do
	mkdir "$OBJ/liar$n"
	: >"$OBJ/liar$n/fault"
	larchd serve --state "$OBJ/log$n" \
	    --listen "127.0.0.1:$((PORT + 3 + n))" >>"$OBJ/log$n.out" 2>&1 &
	python3 "$SRC/misc/lying-log.py" $((PORT + n)) $((PORT + 3 + n)) \
	    "$OBJ/log$n/tls.pem" "$OBJ/liar$n" 2>"$OBJ/liar$n/out" &
done
for n in 1 2 3 4 5 6; do
	eventually answers $((PORT + n)) || fatal "no answer on port $n"
done

# fault_at N [PATH FAULT [NUMBER]]
fault_at() {
	LIAR=$OBJ/liar$1
	shift
	fault "$@"
}

# forgive N: ends that log's fault, and makes the device forget it.
forgive() {
	fault_at "$1"
	settled
	rm "$LARCH_HOME/larch.book"
	ssh-larch status >"$SAID" 2>&1 || fail "status: $(cat "$SAID")"
}

for n in 1 2; do
	fault_at $n /v2/quorum/sign flip 10
	works "log $n gives a wrong share" larch_sign key
	names_only $n
	said "By elimination"
	signs "the next login avoids it, though it answers pulses" key
	same "health" suspect "$(of_logs health | cut -d' ' -f$n)"
	forgive $n
done

fault_at 2 /v2/quorum/nonce flip 200
counting works "log 2 spoils its ciphertext" larch_sign key
names_only 2
said "sent a nonce that this device refuses"
same "$_what: it gets no query" "1 0 1" "$GAINED"
forgive 2

fault_at 1 /v2/quorum/nonce refuse 9
works "log 1 says that every presignature is used" larch_sign key
names_only 1
forgive 1

fault_at 1 /v2/quorum/nonce pause
counting works "log 1 is slow with its nonce" hurried larch_sign key
names_only 1
same "$_what: one login is recorded" "0 1 1" "$GAINED"
forgive 1

fault_at 2 /v2/quorum/sign pause
works "log 2 is slow with its share" hurried larch_sign key
said "$(url_of 2) is slow"
forgive 2

fault_at 3 /v2/quorum/nonce pause
fault_at 2 /v2/quorum/nonce pause
_what="two logs are slow"
hurried larch_sign key >"$SAID" 2>&1 &
login=$!
eventually test -e "$OBJ/liar3/held" || fail "$_what: no second quorum is tried"
fault_at 2
wait $login || fail "$_what: the first quorum was given up: $(cat "$SAID")"
forgive 3

fault_at 1 /v2/quorum/sign flip 10
fault_at 2 /v2/quorum/sign flip 10
fails "two logs lie" larch_sign key
said "No quorum" "no valid signature" "$(url_of 1)" "$(url_of 2)"
fault_at 1
forgive 2

cp -a "$LARCH_HOME" "$OBJ/copy"
works "a thief signs" env LARCH_HOME="$OBJ/copy" sh -c \
    "echo message | $SSHKEYGEN -q -Y sign -n test -f $OBJ/key"
fault_at 1 /v2/records pause
works "log 1 holds back the thief's record" hurried larch_sign key
said "$(url_of 1) is slow"
fault_at 1
settled
works "the next login" larch_sign key
said "$(url_of 2) holds 1 record that this device did not send"
