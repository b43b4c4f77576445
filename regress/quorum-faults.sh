# SPDX-License-Identifier: ISC
# Logs are killed, cut off and restored, and clients are killed, at random
# requests of logins, refills, revocations and changes of logs. Every signature
# has its record, no presignature answers twice, a complete revocation stays,
# and the messages lead the owner back to the same keys. See faults/run.py.
#
# FAULT_SEEDS="7 8" repeats those seeds of the long run.
# timeout: 900

tid="random faults of several logs"

. "$SRC/lib/quorum-login.sh"

export PG_BIN SSHKEYGEN

# run_seed SEED ROUNDS LOGS
run_seed() {
	database=
	[ -z "$PG_PID" ] || database=$(new_database "seed$1_$2") ||
	    fatal "cannot make a database"
	python3 -B "$SRC/faults/run.py" "$@" "$OBJ/seed$1.$2" "$PORT" \
	    "$database" || fail "seed $1"
}

if larchd_has_postgres; then
	start_postgres
fi
[ -n "$FAULT_SEEDS" ] || run_seed 1 2 4
for seed in ${FAULT_SEEDS:-$(short_or_long "" "2 3 4 5 6 7")}; do
	run_seed "$seed" 3 5
done
