# SPDX-License-Identifier: ISC
# A watcher reports each use once, across restarts, and raises its alarms.

tid="watching one log"

. "$SRC/lib/owner.sh"
. "$SRC/lib/watch.sh"

start_log
larch_enroll 50
for name in before one two three; do
	larch_register $name
done
signs "a login before the watch" before
make_watch_code

fails "a watch code for the owner's" with "$(cat "$OBJ/watch-code")" \
    as_owner revoke "$DEVICE"
said "That is a watch code"
echo "$CODE" >"$OBJ/code"
fails "the recovery code for a watcher" watch_as a - <"$OBJ/code"
said "That is a recovery code"
fails "a code as an argument" watch_as a "$(cat "$OBJ/watch-code")"
said "never an argument"
unsaid "$(cut -c 20-60 "$OBJ/watch-code")"

# As Notepad would save it.
fold -w 40 "$OBJ/watch-code" | sed 's/$/\r/' | iconv -t UTF-16 >"$OBJ/saved"
watches "old logins are no news" 0 "" a - <"$OBJ/saved"
place=$OBJ/watcher.a/larch.watch/larch.place
same "the place's mode" 600 "$(stat -c %a "$place")"

signs "a login" one
signs "another" two
watches "what happened while it was off" 0 "use:one use:two" a
said "\"device\":\"$DEVICE\""
watches "and only once" 0 "" a

signs "a login" three
watch_as a --once >/dev/full 2>/dev/null && fail "a full disk is no failure"
watches "comes again" 0 "use:three" a

# The log can no longer serve these.
sql "UPDATE records SET kind = kind + 90 WHERE seq <= 3" >/dev/null
fails "an audit of them" as_owner audit
signs "a login" one
watches "old records are not read" 0 "use:one" a
sql "UPDATE records SET kind = kind - 90 WHERE seq <= 3" >/dev/null

signs "a login" two
signs "another" three
sql "UPDATE records SET note = zeroblob(length(note)) WHERE seq = 6" >/dev/null
watch_as a --once --json >"$SAID" 2>&1
same "an altered record: status" 3 $?
summarise <"$SAID" | grep -q '^alarm:two use:three alarm ' ||
    fail "an altered record: $(cat "$SAID")"
said "ALTERED" "hash chain does not match"
signs "a login" three
watches "after a break, it goes on" 0 "use:three" a

verbose "$tid: a log that goes back, and then grows as long again"
operator backup "$OBJ/backup" >/dev/null 2>&1 || fatal "cannot back up"
signs "a login that will be lost" one
watches "is reported" 0 "use:one" a
stop_log
find "$LOG_DIR" -type f ! -name log.key -exec rm {} +
works "a restore" operator restore "$OBJ/backup"
start_log
cp -a "$OBJ/watcher.a" "$OBJ/watcher.b"
watch_as b --once >"$SAID" 2>&1
same "a restored log: status" 3 $?
said "are missing" "signs nothing"
works "opening it" as_owner approve --restored "$DEVICE"
works "a login in the lost one's place" larch_sign two
watch_as a --once --json >"$OBJ/once" 2>"$SAID"
summarise <"$OBJ/once" | grep -q '^alarm .*use:two$' ||
    fail "a login in a lost one's place: $(cat "$OBJ/once" "$SAID")"

verbose "$tid: following"
start_watcher "$OBJ/watcher.a" ssh-larch watch --silence 1
fails "a second watcher in one folder" watch_as a --once
said "Another watcher"
other=$(add_device desk) || fatal "cannot add a device"
on desk larch_register desk
on desk signs "a new device's login" desk
reports "Key \"desk\" was used from 127.0.0.1 by device $(printf %.8s "$other") (desk). Claimed: signature for test"
! grep '^!' "$EVENTS" || fail "an alarm with nothing wrong"
stop_log
reports "has been silent"
start_log
reports "answers again"
rekey
watcher_ends

on desk signs "a login after the rekey" desk
watches "the old code" 3 "alarm" a </dev/null
make_watch_code
watches "a new code goes on from there" 0 "use:desk" a <"$OBJ/watch-code"

stop_log
watches "a log that is down" 4 "" a
said "was not read"
echo damage >>"$place"
watches "a damaged place" 1 "" a
said "is damaged"
