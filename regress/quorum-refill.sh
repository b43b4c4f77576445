# SPDX-License-Identifier: ISC

tid="the upkeep of a device with three logs"

. "$SRC/lib/quorum-login.sh"

SUPPLY=8
start_logs 1 2 3
quorum_enroll 1 2 3
larch_register key
same "the first supply" "8 8 8" "$(of_logs presignatures)"

signs "a login" key
settled
same "a refill follows by itself" "8 8 8" "$(of_logs presignatures)"

hang_log 3
signs "a refill that hangs holds up no login" key
signs "nor the next" key
wake_log 3
settled

works "a larger target" ssh-larch refill --presignatures 16
said "at least 16"
works "the folder remembers it" ssh-larch refill
said "at least 16"
fails "too large a target" ssh-larch refill --presignatures 20001
said "from 1 to 20000"

rm "$LARCH_HOME/larch.book"
signs "the device has lost its list of batches" key
settled
same "$_what: it adopts them" "15 15 16" "$(of_logs presignatures)"

stop_logs 1
works "a key is made while a log is down" \
    ssh-larch register late -f "$OBJ/late" -N '' --type ecdsa
said "$(url_of 1)" "pass it on"
fails "a refill without every log" ssh-larch refill --presignatures 8
said "$(url_of 1)" "need every log"
# That quorum has 16, of which the last is below an eighth of the target.
for i in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; do
	works "login $i without that log" larch_sign late
	settled
done
said "have 1 presignature left"
works "status warns" ssh-larch status
said "has 1 of its 8 presignatures left" "A refill needs every log"
works "the last one" larch_sign late
fails "dry" larch_sign late
said "$(url_of 1)" "presignatures have run out"

settled
start_logs 1
works "the log is back" larch_sign late
settled
same "$_what: the supply is too" "8 8" \
    "$(of_logs presignatures | cut -d' ' -f2,3)"
at_log 1
same "$_what: it has learnt the key's name" 2 \
    "$(sql 'SELECT count(*) FROM entries')"

sql 'DELETE FROM live_keys'
works "a log has lost the set-up" larch_sign key
names_only 1
settled
same "$_what: the device makes another" "ok ok ok" "$(of_logs health)"
counting signs "with the new set-up" key
same "$_what: records" "1 1 0" "$GAINED"

back_up_log 2
signs "before a restore" key
settled
restore_log 2
works "a restored log" larch_sign key
said "$(url_of 2) was restored" "approve --owner --restored"
same "health" "ok locked ok" "$(of_logs health)"
