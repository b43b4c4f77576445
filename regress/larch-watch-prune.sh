# SPDX-License-Identifier: ISC
# A prune is no alarm for a watcher, unless it drops what that has not read.

tid="watching across a prune"

. "$SRC/lib/owner.sh"
. "$SRC/lib/watch.sh"

start_log
larch_enroll 50
larch_register old
larch_register new
make_watch_code
new_watcher current
new_watcher behind
signs "a login" old
watches "before the prune" 0 "use:old" current

works "pruning" as_owner prune --yes --before 2100-01-01 -f "$OBJ/exported"
signs "a login" new
watches "a watcher that had read it" 0 "use:new" current
watches "one that had not" 3 "use:new alarm" behind
said "pruned 1 record at"
watches "which it says once" 0 "" behind
stop_log
