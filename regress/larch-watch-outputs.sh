# SPDX-License-Identifier: ISC
# Each of a watcher's outputs gets every event, and takes users' text as text.

tid="a watcher's outputs"

. "$SRC/lib/owner.sh"
. "$SRC/lib/watch.sh"

export no_proxy=127.0.0.1
cd "$OBJ" || fatal "no folder"

# shellcheck disable=SC2016 # it must never be expanded
text='$(touch ran)`touch ran`";<b>&\n'

# sign_for NAMESPACE: which the record's note then claims.
sign_for() {
	echo message | $SSHKEYGEN -q -Y sign -n "$1" -f "$OBJ/prod" \
	    >/dev/null 2>"$SAID" || fatal "cannot sign: $(cat "$SAID")"
}

# claimed FILE: the namespace of each event.
claimed() {
	python3 -c '
import json, sys
for event in map(json.loads, sys.stdin):
    print(event["claimed"]["namespace"])' <"$1"
}

start_log
larch_enroll 50
larch_register prod
make_watch_code
for name in lines command hook; do
	new_watcher $name
done
sign_for "$text"
sign_for "$(printf 'a\n! b\033[2J')"
both=$(printf '%s\n%s' "$text" 'a\x0a! b\x1b[2J')

works "lines" watch_as lines --once
same "lines" "$both" "$(sed 's/^  .*Claimed: signature for //' "$SAID")"

watches "a command that fails" 1 "use:prod" command --exec 'exit 9'
said "failed with status 9"
# shellcheck disable=SC2016 # for the watcher's shell
watches "a command" 0 "use:prod use:prod" command --exec \
    'cat >>input; printf "%s %s\n" "$LARCH_EVENT" "$LARCH_MESSAGE" | tee -a env'
same "its input" "$both" "$(claimed input)"
same "its environment" "$both" "$(sed 's/^use Key.*signature for //' env)"
[ ! -e ran ] || fail "a note ran as a command"

mkdir hook
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
    -subj /CN=hook -addext subjectAltName=IP:127.0.0.1 -keyout hook/key \
    -out hook/ca 2>"$SAID" || fatal "no certificate: $(cat "$SAID")"
cat hook/key hook/ca >hook/pem
echo 204 >hook/status
python3 "$SRC/misc/webhook.py" $((PORT + 2)) hook/pem hook 2>hook/out &
hook_pid=$!
eventually test -e hook/ready || fatal "no webhook: $(cat hook/out)"
address=127.0.0.1:$((PORT + 2))/secret-token
url=https://$address

watches "a webhook without TLS" 2 "" hook --webhook "http://$address"
watches "an unknown authority" 1 "use:prod" hook --webhook "$url"
said "not trusted"
unsaid secret-token
echo 307 >hook/status
watches "a redirect" 1 "use:prod" hook --webhook "$url" --ca hook/ca
said "status 307"
[ ! -e hook/taken ] || fail "an event reached a webhook that it must not"

verbose "$tid: a webhook that comes back"
echo 503 >hook/status
LARCH_HOME=$OBJ/watcher.hook ssh-larch watch --webhook "$url" --ca hook/ca \
    </dev/null >"$EVENTS" 2>"$EVENTS.err" &
WATCHER=$!
reports "status 503" "$EVENTS.err"
! grep -q secret-token "/proc/$WATCHER/cmdline" || fail "ps shows the URL"
echo 204 >hook/status.new
mv hook/status.new hook/status
reports "Watching the account" "$EVENTS.err"
kill -9 "$WATCHER"
wait "$WATCHER" 2>/dev/null
same "the webhook's events" "$both" "$(claimed hook/taken)"
watches "which are not sent again" 0 "" hook --webhook "$url" --ca hook/ca
kill $hook_pid

verbose "$tid: the unit"
unit=$(sed -n 's/^ExecStart=//p' \
    "$PREFIX/lib/systemd/user/ssh-larch-watch.service")
mkdir desktop
printf '#!/bin/sh\nprintf "%%s\\n" "$*" >>"%s/shown"\n' "$OBJ" \
    >desktop/notify-send
chmod +x desktop/notify-send
PATH=$OBJ/desktop:$PATH
# shellcheck disable=SC2086 # a command with its arguments
setsid -w $unit </dev/null >"$SAID" 2>&1
same "with no code: status" 2 $?
grep -q "Nothing is being watched" shown || fail "no code: nobody was told"

works "saving a code" here watch code --save
unsaid larch-watch-0
# shellcheck disable=SC2086
start_watcher "$LARCH_HOME" $unit
: >shown
sign_for "$text"
# shellcheck disable=SC2016
reports 'signature for $(touch ran)`touch ran`";&lt;b&gt;&amp;\\n' shown
grep -q -e '--urgency=normal -- ssh-larch Key "prod"' shown ||
    fail "a use: $(cat shown)"
cp -a "$LARCH_HOME" stolen
(LARCH_HOME=$OBJ/stolen larch_sign prod) || fatal "the thief cannot sign"
reports "critical -- ssh-larch: ALARM NOT SENT BY THIS DEVICE." shown
kill "$WATCHER"
wait "$WATCHER" 2>/dev/null
stop_log
