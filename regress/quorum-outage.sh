# SPDX-License-Identifier: ISC

tid="logins while a log is down or hung"

. "$SRC/lib/quorum-login.sh"

SUPPLY=200
start_logs 1 2 3
quorum_enroll 1 2 3
larch_register key

# uses_first: a silent login, which succeeds if the first quorum signed. It asks
# the operators, as "ssh-larch logs" would itself take a log back.
uses_first() {
	_third=$(operator_of 3 accounts --json | json_field records)
	signs "the log is back" key
	settled
	[ "$(operator_of 3 accounts --json | json_field records)" = "$_third" ]
}

taken_back() {
	eventually uses_first || fail "$_what: it is still avoided"
}

warns() {
	larch_sign key >"$SAID" 2>&1 && [ -s "$SAID" ]
}

for n in 1 2 3; do
	stop_logs $n
	_what="log $n is down"
	# The login does not wait to hear of a log that it does not use.
	if [ $n = 3 ]; then
		eventually warns || fail "$_what: no warning"
	else
		works "$_what" larch_sign key
	fi
	names_only $n
	signs "the next login says nothing" key
	works "status" ssh-larch status
	said "$(url_of $n) (not available)" "Cannot reach the log at $(url_of $n)"
	same "health" down "$(of_logs health | cut -d' ' -f$n)"
	settled
	start_logs $n
	taken_back
done

for n in 1 2; do
	settled
	hang_log $n
	works "log $n hangs" hurried larch_sign key
	names_only $n
	said "slow or hung"
	# Waiting for that log would take ten minutes.
	signs "the next login avoids it" key
	wake_log $n
	taken_back
done
hang_log 3
signs "log 3 hangs" key
wake_log 3

if [ -n "$TEST_LONG" ]; then
	settled
	hang_log 1
	start=$(date +%s%N)
	works "by default" env -u LARCH_TIMEOUT sh -c \
	    "echo message | $SSHKEYGEN -q -Y sign -n test -f $OBJ/key"
	verbose "$tid: a hung log: $((($(date +%s%N) - start) / 1000000)) ms"
	wake_log 1
	taken_back
fi

settled
stop_logs 1 3
fails "no quorum" larch_sign key
said "needs 2 of its 3 logs" "Cannot reach the log at $(url_of 1)" \
    "Cannot reach the log at $(url_of 3)"
unsaid "$(url_of 2)"
fails "status with no quorum" ssh-larch status
start_logs 1 3
signs "a login that failed blames no log afterwards" key
same "alarm" false "$(ssh-larch status --json | json_field alarm)"
