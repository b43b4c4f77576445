# SPDX-License-Identifier: ISC

tid="adopt with three logs"

. "$SRC/lib/quorum.sh"
. "$SRC/lib/adopt.sh"

start_logs 1 2 3
quorum_enroll 1 2 3
new_host web db classic
echo "PubkeyAcceptedAlgorithms -*sk-*" >"$HOSTS/classic.config"
write_config "Host web db classic"

stop_logs 2
works "one log is down" adopt --retire
for host in web db classic; do
	unlists $host old
	is_recorded $host
done
