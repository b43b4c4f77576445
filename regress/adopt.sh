# SPDX-License-Identifier: ISC

tid="adopt, coverage and add"

. "$SRC/lib/adopt.sh"

start_log
larch_enroll 0

new_host web private classic fussy forge
echo "$REAL_SSHD" >"$HOSTS/private.sshd"
echo "PsipkAuthentication yes" >"$HOSTS/private.config"
echo "PubkeyAcceptedAlgorithms -*sk-*" >"$HOSTS/classic.config"
# This one announces sk keys, but wants a PIN to have been checked.
echo "PubkeyAuthOptions verify-required" >"$HOSTS/fussy.config"
echo 'echo "Hi! No shell here." >&2; exit 1' >"$HOSTS/forge.session"
echo 'echo "Welcome"; printf "no newline"' >"$HOSTS/web.session"

# Lines that a shell would run or mangle, in a file with a link and no last
# newline. The old key has two lines, and one of them ends in CRLF.
old=$(cut -d' ' -f1,2 "$OBJ/old.pub")
options="no-pty,environment=\"A=it's \\\"\$(touch ran)\\\" %s\\n\""
rest="# $old is only a comment here

$(cut -d' ' -f1,2 "$OBJ/spare.pub") '; touch ran; \`touch ran\` \\ $(printf '\033[2J')"
printf '%s\r\n%s\n%s' "$options $old '\$(touch ran)'" "$rest" \
    "  no-agent-forwarding	$old" >"$HOSTS/web/keys"
chmod 640 "$HOSTS/web/keys"
ln -sf ../keys "$(keys_of web)"
cat "$OBJ/spare.pub" >>"$(keys_of private)"

dropbearkey -t ed25519 -f "$OBJ/dropbear.key" >/dev/null 2>&1 ||
    fatal "needs dropbear-bin"
dropbearkey -y -f "$OBJ/dropbear.key" | sed -n 's/^ssh-/router &/p' \
    >"$OBJ/router.hosts"
new_host router
NSS_WRAPPER_PASSWD=$HOSTS/router.passwd PATH=$PATH:/usr/sbin dropbear -F -E -s \
    -r "$OBJ/dropbear.key" -P "$OBJ/dropbear.pid" -p "127.0.0.1:$PORT" \
    2>"$HOSTS/router.log" &
dropbear=$!
eventually test -s "$OBJ/dropbear.pid" || fatal "Dropbear did not start"

write_config "Host web private classic fussy forge nowhere *.example !other" \
    "Host router" "HostName 127.0.0.1" "Port $PORT" "ProxyCommand none" \
    "HostKeyAlias router" "UserKnownHostsFile $OBJ/router.hosts"
echo 'echo "no route to nowhere" >&2; exit 1' >"$HOSTS/nowhere.connect"

snapshot() {
	find "$HOME" "$LARCH_HOME" "$HOSTS"/*/ -type f ! -name lock \
	    -exec cksum {} + | sort
}

snapshot >"$OBJ/before"
works "a dry run" ssh-larch adopt --dry-run --retire private classic
row private "sk to adopt to retire $(fingerprint old)"
row classic "ecdsa to adopt"
fails "no hosts, and no consent" ssh-larch adopt
said "    web" "    router" "add --yes"
unsaid example other
fails "--retire, and the answer no" on_terminal "ssh-larch adopt --retire web" \
    "(yes/no)" no
said "Nothing was changed"
fails "names that are no hosts" adopt -- -oProxyCommand=x 'web*' web:22 \
    'a;b' "$(printf 'a\033b')"
said "Not finished: 5 of 5" 'a\x1bb'
snapshot | diff "$OBJ/before" - || fail "something was changed"

fails "all the hosts" adopt
row web "sk recorded kept $(fingerprint old)"
row private "sk recorded kept $(fingerprint old)"
row router "sk recorded"
row classic "ecdsa recorded"
row fussy "ecdsa recorded"
row forge "sk by hand"
row nowhere "- FAILED"
said "no route to nowhere" "Not finished: 2 of 7" "--retire" \
    "$(cut -d' ' -f1,2 "$LARCH_HOME/id_forge.pub")"
same "lines left at fussy" 2 "$(wc -l <"$(keys_of fussy)")"
[ ! -e "$LARCH_HOME/id_classic-2" ] || fail "a needless key was made"
grep -q "Accepted psipk" "$HOSTS/private.log" || fail "no login by psipk"
is_pinned "$USER@private" "$HOME/.ssh/known_hosts.psipk" || fail "no pin"
lists web old
gets_in -G forge
! grep -q id_forge "$OBJ/login" || fail "an untried key was configured"

_what="coverage"
ssh-larch coverage --json >"$OBJ/coverage" || fail "coverage failed"
python3 - "$OBJ/coverage" "$(fingerprint old)" "$(fingerprint spare)" <<'EOC' ||
import json, sys
path, old, spare = sys.argv[1:]
hosts = {h["host"]: h for h in map(json.loads, open(path))}
assert {name: h["recorded"] for name, h in hosts.items()} == dict(
    web=True, private=True, classic=True, fussy=True, router=True,
    forge=False, nowhere=None)
assert [k["fingerprint"] for k in hosts["web"]["other_keys"]] == [old, spare, old]
assert hosts["forge"]["fingerprint"] == old and hosts["forge"]["other_keys"] is None
assert "no route" in hosts["nowhere"]["error"]
EOC
    fail "coverage: $(cat "$OBJ/coverage")"

# By now ssh logs in with the split keys, so the old one must be remembered.
cat "$LARCH_HOME/id_forge.pub" >>"$(keys_of forge)"
fails "--retire, later" adopt --retire web private router classic forge
for host in web private router classic; do
	row $host ""
	[ $host = web ] || unlists $host old
	is_recorded $host
done
row forge "sk recorded kept"
said "Not finished: 1 of 5" "Remove it from your account"
lists private spare
split="$(cut -d' ' -f1,2 "$LARCH_HOME/id_web.pub") larch:web"
printf '%s\n' "$rest" "$options $split" "no-agent-forwarding $split" |
    diff - "$HOSTS/web/keys" || fail "web has other lines than it should"
[ -h "$(keys_of web)" ] || fail "the link was replaced"
same "mode" 640 "$(stat -c %a "$HOSTS/web/keys")"
same "files at web" ".ssh keys" "$(find "$HOSTS/web" -mindepth 1 -maxdepth 1 \
    -printf '%f\n' | sort | xargs)"
works "a stock ssh" "$STOCK/ssh" -n web true

cp "$CONFIG" "$OBJ/config.before"
works "once more" adopt --retire web
row web "sk recorded retired"
cmp "$CONFIG" "$OBJ/config.before" || fail "the configuration changed again"
lists web spare
works "coverage as text" ssh-larch coverage web
row web "recorded 1"
said "$(fingerprint spare)" '\x1b[2J'

fails "add, with no agent" ssh-larch add
said "Cannot reach an agent"
larch_register "my signing key"
# An agent that allows no provider, as ours needs none.
SSH_AUTH_SOCK=$OBJ/agent.sock
export SSH_AUTH_SOCK
$SSHAGENT -D -a "$SSH_AUTH_SOCK" >"$OBJ/agent.log" 2>&1 &
AGENT_PID=$!
wait_for_agent
works "add" ssh-larch add
said "web: added, only for web" "classic: added, only for classic" \
    "my signing key: added for every host"
cat "$LARCH_HOME/id_web.pub" >>"$(keys_of router)"
for host in web private classic; do
	mv "$LARCH_HOME/id_$host" "$OBJ/moved"
	gets_in $host
done
fails "a key in the agent, at another host" $REAL_SSH -n -F none -p "$PORT" \
    -oHostKeyAlias=router -oUserKnownHostsFile="$OBJ/router.hosts" \
    -oIdentitiesOnly=yes -i "$LARCH_HOME/id_web.pub" 127.0.0.1 true
said "Permission denied"

# A stock agent signs through the provider, which it must allow.
use_agent "$STOCK/ssh-agent"
fails "add, with a stock agent" ssh-larch add
said "router: added, only for router" "fussy: NOT ADDED" "web: left out"
mv "$LARCH_HOME/id_router" "$OBJ/moved"
is_recorded router
no_agent
kill $dropbear
