# SPDX-License-Identifier: ISC
# A watcher follows its account to other logs, and reports each login once.

tid="watching several logs"

. "$SRC/lib/change.sh"
. "$SRC/lib/watch.sh"

start_logs 1 2 3 4
at_log 1
larch_enroll
for name in early missed moved alone last; do
	larch_register $name
done
make_watch_code
new_watcher running
logs_in "a login" early
cp -a "$OBJ/watcher.running" "$OBJ/watcher.off"
watches "on one log" 0 "use:early" off
start_watcher "$OBJ/watcher.running" ssh-larch watch --json --silence 2

logs_in "a login that one watcher will find in a legacy" missed
# shellcheck disable=SC2046 # one invitation to a word
set_logs "moving to three other logs" here $(invitations 2 3 4)
logs_in "a login there" moved
reports '"name":"moved"'
reports "logs are now: $(urls 2 3 4 | xargs)"
watches "a watcher that was off" 0 "notice use:missed use:moved" off

stop_logs 1
watches "the old log is not needed again" 0 "" off
watches "nor is it with the same code again" 0 "" off - <"$OBJ/watch-code"
make_watch_code
new_watcher late
watches "and the legacy is no news" 0 "" late

# Logs 2 and 3 get the next login, and one watcher reads them on different runs.
stop_logs 4
logs_in "a login without log 4" alone
reports '"name":"alone"'
reports "$(url_of 4) has been silent"
start_logs 4
stop_logs 2
watches "one copy of a login is enough" 3 "use:alone alarm" off --silence 0
said "$(url_of 2) has been silent"
start_logs 2
watches "and the other is no news" 0 "" off

same "the running watcher's uses" "early missed moved alone" \
    "$(grep '"name"' "$EVENTS" | json_field name | xargs)"
! grep '"event":"alarm".*"name"' "$EVENTS" || fail "a true login was suspect"

# With its own time-out, a watcher does not wait long for a log that hangs.
if [ -n "$TEST_LONG" ]; then
	kill "$WATCHER"
	wait "$WATCHER" 2>/dev/null
	start_watcher "$OBJ/watcher.running" env -u LARCH_TIMEOUT \
	    ssh-larch watch --json
	hang_log 4
	works "a login while a log hangs" larch_sign last
	start=$(date +%s%3N)
	reports '"name":"last"'
	verbose "$tid: reported after $(($(date +%s%3N) - start)) ms"
	wake_log 4
	settled
fi

at_log 3
sql "UPDATE watch_keys SET active = 0" >/dev/null
watch_as off --once >"$SAID" 2>&1
same "one log cannot end the watch: status" 4 $?
said "$(url_of 3) says that this watch code has ended"

works "a rekey" here rekey --yes --json
watcher_ends
watches "a watcher that was off at the rekey" 3 "alarm" late </dev/null
stop_logs 2 3 4
