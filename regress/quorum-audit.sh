# SPDX-License-Identifier: ISC
# Logins go to logs 1 and 2. Log 3 is the dishonest one.

tid="one audit of three logs"

. "$SRC/lib/audit.sh"

# plant CHANGE NUMBER: log 3 shows log 1's record, with that change.
plant() {
	python3 "$SRC/misc/plant-record.py" "$OBJ/log3/log.db" "$1" \
	    "$OBJ/log1/log.db" "$2" || fatal "cannot plant a record"
}

start_logs 1 2 3
quorum_enroll 1 2 3
for key in a b c d e; do
	larch_register $key
done
log_in_without 3 a b c d
both_show "each login once" "a@12 b@12 c@12 d@12"
both_check 0 "all is well" "Checked 4 records at $(url_of 1), $(url_of 2)" \
    "nothing wrong"
same "numbers" "1 2 3 4" "$(audited number)"
same "--name" "b@12" "$(logins ssh-larch audit --name b)"
works "the table" ssh-larch audit
said "Log 3: $(url_of 3)" " LOGS " " 1,2   a "
works "CSV" ssh-larch audit --csv
said ,claimed_program,logs,log_times,log_addresses "$(url_of 1) $(url_of 2)"

sql_at 1 "DELETE FROM entries"
sql_at 2 "DELETE FROM entries"
sql_at 3 "WITH RECURSIVE n(i) AS (SELECT 6 UNION SELECT i + 1 FROM n
    WHERE i < 6000) INSERT INTO entries SELECT 1, i, randomblob(235) FROM n"
same "names from another log, amid a flood" "a@12 b@12 c@12 d@12" \
    "$(logins as_owner audit)"
sql_at 3 "DELETE FROM entries WHERE seq > 5"
for n in 1 2; do
	sql_at $n "ATTACH '$OBJ/log3/log.db' AS other;
	    INSERT OR IGNORE INTO entries SELECT * FROM other.entries"
done

stop_logs 1
both_show "a log is down" "a@2 b@2 c@2 d@2"
both_check 4 "a log is down" "records of the log at $(url_of 1)" \
    "only if that log is dishonest"
unsaid "nothing wrong"
check_gives 4 "a log is down" --notify
stop_logs 2
both_check 4 "two logs are down" "$(url_of 1)" "$(url_of 2)" \
    "could sign by themselves"
stop_logs 3
check_gives 4 "all are down"
check_gives 0 "offline" --notify
start_logs 1 2 3

ssh-larch audit --follow --json >"$OBJ/followed" 2>"$OBJ/follower" &
follower=$!
followed() {
	[ "$(summary <"$OBJ/followed")" = "$1" ]
}
eventually followed "a@12 b@12 c@12 d@12" ||
    fail "--follow: $(cat "$OBJ/followed" "$OBJ/follower")"

plant time 1
same "--since, with a backdated copy" "a@123 b@12 c@12 d@12" \
    "$(logins as_owner audit --since 2020-01-01)"
works "logs that disagree" ssh-larch audit
said "[log 3: 2001-09-0" "from 192.0.2.1]"
both_check 0 "a copy at a third log"

plant mu 2
eventually followed "a@12 b@12 b@3!? c@12 d@12" ||
    fail "--follow: $(cat "$OBJ/followed" "$OBJ/follower")"
kill $follower
plant ciphertext 3
plant note 4
plant nothing 1
same "records that differ, and a repeat" \
    "-@3!? a@123 a@3! b@12 b@3!? c@12 d@12 d@3!?" "$(logins ssh-larch audit)"
same "the owner cannot tell which mu is true" \
    "-@3! a@123 a@3! b@12! b@3! c@12 d@12 d@3!" "$(logins as_owner audit)"
both_check 3 "records that differ" altered
unsaid "hash chain"

stop_logs 3
check_gives 3 "an alarm outranks a log that is down"
said "has shown records" incomplete
works "acknowledging what was read" ssh-larch audit --acknowledge
start_logs 3
check_gives 3 "what was not read is not acknowledged"
works "acknowledging" ssh-larch audit --acknowledge
check_gives 0 "after acknowledging"

back_up_log 2
log_in_without 3 e
restore_log 2
same "a record at only one log" "e@1" \
    "$(logins as_owner audit --name e | tr ' ' '\n' | grep ^e)"
_what="a lost span"
said "is unread: the log at $(url_of 2) was restored" "audit is incomplete"

python3 "$SRC/misc/plant-record.py" "$OBJ/log3/log.db" junk 15000
works "a flood of records" as_owner audit --since 2020-01-01
said " 1,2,3 " " e " "log at $(url_of 3). It holds a flood"

# Log 3 answers everything but a request for its records.
stop_logs 3
at_log 3
LOG_PORT=$((PORT + 4))
start_log
LIAR=$OBJ/liar
mkdir "$LIAR"
fault /v2/owner/records swallow
python3 "$SRC/misc/lying-log.py" $((PORT + 3)) $LOG_PORT "$LOG_DIR/tls.pem" \
    "$LIAR" 2>"$LIAR/out" &
liar=$!
eventually answers $((PORT + 3)) || fatal "no liar: $(cat "$LIAR/out")"
same "a log that hangs" "a@12 b@12 c@12 d@12 e@1" \
    "$(LARCH_TIMEOUT=5 logins as_owner audit)"
_what="a log that hangs"
said "records of the log at $(url_of 3)" "did not answer"
kill $liar
stop_log
stop_logs 1 2
