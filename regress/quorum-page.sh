# SPDX-License-Identifier: ISC

tid="the audit of three logs as a page"

. "$SRC/lib/audit.sh"
. "$SRC/lib/page.sh"

start_logs 1 2 3
quorum_enroll 1 2 3
larch_register prod
log_in_without 3 prod prod
python3 "$SRC/misc/plant-record.py" "$OBJ/log3/log.db" time \
    "$OBJ/log1/log.db" 1 || fatal "cannot plant a record"
page disputed ssh-larch

stop_logs 1
page incomplete as_owner
check_gives 4 "a log is down" --html "$OBJ/checked.html"

python3 "$SRC/misc/plant-record.py" "$OBJ/log3/log.db" junk 1 ||
    fatal "cannot plant a record"
page forged as_owner
stop_logs 2 3

in_browser several_logs
