# SPDX-License-Identifier: ISC
# long
# alone

tid="a page of 100,000 records opens within two seconds"

. "$SRC/lib/owner.sh"
. "$SRC/lib/page.sh"

use_log main
serve
larch_enroll
works "an empty page" ssh-larch audit --html "$OBJ/empty.html"
python3 "$SRC/misc/plant-record.py" "$LOG_DIR/log.db" junk 100000 ||
    fatal "cannot plant the records"
works "a full one" as_owner audit --html "$OBJ/flood.html"
said "Wrote 100000 records"
stop_log

in_browser speed
