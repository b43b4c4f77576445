# SPDX-License-Identifier: ISC
# Shared by the tests of logins with three logs.

. "$SRC/lib/quorum.sh"

# A log may lag by 35 ms for each of these seconds, so none is ever called slow.
export LARCH_TIMEOUT=600

# settled: waits for the upkeep that a login has started.
settled() {
	flock "$LARCH_HOME/larch.upkeep" true
}

# of_logs FIELD: that field of each log, on one line.
of_logs() {
	ssh-larch logs --json 2>/dev/null | json_field "$1" | xargs
}

# hurried COMMAND...: with about a second's patience for a log that lags.
hurried() (
	LARCH_TIMEOUT=30
	"$@"
)

# names_only N: the last command printed one line, which names only that log.
names_only() {
	same "$_what: lines" 1 "$(grep -c . "$SAID")"
	same "$_what: the log that is named" "$(url_of "$1")" \
	    "$(grep -o 'https://[0-9.]*:[0-9]*' "$SAID" | sort -u)"
}

# counting COMMAND...: sets $GAINED to the records that each log gained.
counting() {
	_before=$(of_logs records)
	"$@"
	GAINED=$(echo "$_before $(of_logs records)" |
	    awk '{ print $4 - $1, $5 - $2, $6 - $3 }')
}
