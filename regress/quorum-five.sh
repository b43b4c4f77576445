# SPDX-License-Identifier: ISC

tid="logins with five logs"

. "$SRC/lib/quorum-login.sh"

SUPPLY=32
start_logs 1 2 3 4 5
quorum_enroll 1 2 3 4 5
larch_register key

works "a limit" as_owner limit "$DEVICE" 2
signs "the first login" key
signs "the second" key
fails "no other quorum gets round the limit" larch_sign key
said "No quorum" "limit of logins per hour"
same "records" "2 2 2 0 0" "$(of_logs records)"
works "status" ssh-larch status
said "2 logins per hour"
works "no limit" as_owner limit "$DEVICE" none

settled
stop_logs 1
hang_log 3
works "one log is down and another hangs" hurried larch_sign key
said "$(url_of 1)" "$(url_of 3)"
same "$_what: lines" 1 "$(grep -c . "$SAID")"
signs "the next login avoids both" key

stop_logs 3 5
fails "three are down" larch_sign key
said "needs 3 of its 5 logs" "$(url_of 1)" "$(url_of 3)" "$(url_of 5)"
