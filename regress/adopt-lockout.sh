# SPDX-License-Identifier: ISC

tid="adopt never locks anyone out"

. "$SRC/lib/adopt.sh"

start_log
larch_enroll 0

# Each of these hosts would let the old key in, should the split key fail: from
# the agent, from its file, or through a master.
new_host deaf fickle shared twin private
echo "$REAL_SSHD" >"$HOSTS/private.sshd"
echo "PsipkAuthentication yes" >"$HOSTS/private.config"
echo "no-pty $(cat "$OBJ/old.pub")" >"$(keys_of private)"
for host in deaf fickle; do
	cp "$OBJ/old.pub" "$HOSTS/$host/elsewhere"
done
echo "AuthorizedKeysFile elsewhere" >"$HOSTS/deaf.config"
# It takes the split key on trial, and ignores it by the last connection.
cat >"$HOSTS/fickle.connect" <<'EOC'
! grep -q id_fickle "$HOME/.ssh/config" ||
    echo "AuthorizedKeysFile elsewhere" >"$host.config"
EOC
new_key ecdsa -t ecdsa
cp "$OBJ/ecdsa.pub" "$(keys_of twin)"
echo "PubkeyAcceptedAlgorithms -*sk-*" >"$HOSTS/twin.config"
write_config "Host twin" "IdentityFile $OBJ/ecdsa" \
    "Host *" "IdentityFile $OBJ/old" "ControlPath $OBJ/master.%n" \
    "ControlMaster auto"
use_agent
add "$OBJ/old" "$OBJ/ecdsa"
masters=
for host in deaf fickle shared; do
	$REAL_SSH -nNM $host 2>/dev/null &
	masters="$masters $!"
	eventually test -S "$OBJ/master.$host" || fatal "no master for $host"
done

fails "hosts that ignore the split key" adopt --retire deaf fickle
said "deaf: The host refused" "fickle: The last check"
cmp "$OBJ/old.pub" "$(keys_of deaf)" || fail "deaf's keys have changed"
lists fickle old
gets_in deaf

fails "old keys in the agent" adopt shared twin private
row shared "sk recorded kept"
said "twin: The split key works, but ssh prefers"
is_recorded shared
is_recorded private
works "retiring them" adopt --retire shared twin private
unlists private old
is_recorded private
unlists shared old
unlists twin ecdsa
is_recorded shared
is_recorded twin
cat "$OBJ/spare.pub" >"$(keys_of shared)"
gets_in -i "$OBJ/spare" shared
# shellcheck disable=SC2086
kill $masters
no_agent

# Here the block would hide the default key, which is the only one that works.
new_host moody
cp "$OBJ/old.pub" "$HOSTS/moody/elsewhere"
sed s/fickle/moody/ "$HOSTS/fickle.connect" >"$HOSTS/moody.connect"
write_config
cp "$CONFIG" "$OBJ/config.before"
fails "a refusal once the configuration is changed" adopt --retire moody
cmp "$CONFIG" "$OBJ/config.before" || fail "the block was left"
gets_in moody

# Root may write anywhere, unless it gives up that right.
new_host frozen full stuck
[ "$(id -u)" -ne 0 ] || for host in frozen stuck; do
	echo 'through="setpriv --bounding-set=-dac_override"' \
	    >"$HOSTS/$host.session"
done
chmod -R a-w "$HOSTS/frozen"
# There is room for only a part of the new line.
printf '#%0380d\n' 0 >>"$(keys_of full)"
cp "$(keys_of full)" "$OBJ/full.before"
echo 'ulimit -f 1' >"$HOSTS/full.session"
# These two go wrong only when the old key is to be removed.
new_host filling
printf '#%0600d\n' 0 >>"$(keys_of filling)"
echo '[ "$(wc -l <"$host.count")" -lt 3 ] || ulimit -f 1' \
    >"$HOSTS/filling.session"
echo '[ "$(wc -l <"$host.count")" -lt 3 ] || chmod -R a-w "$host"' \
    >"$HOSTS/stuck.connect"
write_config
fails "read-only homes and full disks" adopt --retire frozen full filling stuck
said "Permission denied" "File too large" "read-only" "Not finished: 4 of 4"
cmp "$OBJ/old.pub" "$(keys_of frozen)" || fail "frozen's keys have changed"
cmp "$OBJ/full.before" "$(keys_of full)" || fail "full's keys have changed"
for host in frozen full filling stuck; do
	lists $host old
	gets_in $host
	same "files at $host" authorized_keys "$(ls -A "$HOSTS/$host/.ssh")"
	: >"$HOSTS/$host.session"
	: >"$HOSTS/$host.connect"
	chmod -R u+w "${HOSTS:?}/$host"
done
works "once there is room" adopt --retire full stuck
unlists full old
unlists stuck old

new_host late
stop_log
fails "the log is down" adopt --retire late frozen
said "late: Cannot make a key" "frozen: The split key did not log in"
for host in late frozen; do
	lists $host old
	gets_in $host
done
