# SPDX-License-Identifier: ISC

tid="adopt and configurations as people keep them"

. "$SRC/lib/adopt.sh"

LARCH_HOME="$OBJ/my 100% device"
start_log
larch_enroll 0

# settings NAME...: all that ssh makes of the configuration.
settings() {
	for _name; do
		$REAL_SSH -GT "$_name"
	done
}

# The file is a link, has CRLF, tabs and "=", and ends in mid-line. Its first
# lines apply to every host, and it includes files that a backup could be among.
new_host bastion inner web.real idle typed
mkdir "$HOME/dotfiles" "$HOME/.ssh/conf.d"
printf '%s\n' "Host inner" "ProxyJump bastion" "HostName 127.0.0.1" \
    "Port $PORT" >"$HOME/.ssh/conf.d/inner"
echo 'HOST="idle" # not adopted' >"$HOME/.ssh/config.work"
printf '%s\r\n' "# Zoë's hosts" "ServerAliveInterval 77" \
    "Include conf.d/* config.*" "" "Host	web www WEB  # the site" \
    "	HostName=web.real" "Match host web.real exec true" "  Compression yes" \
    "Host bastion" "  PubkeyAuthentication yes" "  RequestTTY force" \
    "  RemoteCommand top" "  LogLevel QUIET" \
    "Host *" "  IdentityFile $OBJ/old" >"$HOME/dotfiles/ssh"
printf '  ProxyCommand %s' "$OBJ/reach %h" >>"$HOME/dotfiles/ssh"
chmod 644 "$HOME/dotfiles/ssh"
ln -s ../dotfiles/ssh "$CONFIG"
cp "$CONFIG" "$OBJ/original"
NSS_WRAPPER_PASSWD=$HOSTS/inner.passwd "$STOCK/stock-sshd" -D -p "$PORT" \
    -f "$HOSTS/inner.sshd_config" -E "$HOSTS/inner.log" \
    -oListenAddress=127.0.0.1 -oPidFile="$PIDFILE" &
inner=$!
eventually test -s "$PIDFILE" || fatal "sshd did not start"

others="idle www unlisted someone@web someone@bastion"
# shellcheck disable=SC2086
settings $others >"$OBJ/others"
works "one of several names" adopt web
# shellcheck disable=SC2086
settings $others | diff "$OBJ/others" - || fail "other hosts have changed"
is_recorded web
cmp "$OBJ/original" "$HOME/.ssh/.config.before-larch.1" || fail "no backup"

works "retiring, also behind a jump host" adopt --retire web bastion inner
said "www is the same account" "$USER@web.real is the same account"
for host in web.real bastion inner; do
	unlists $host old
done
is_recorded www web
is_recorded inner
gets_in web.real
gets_in WEB
lists idle old
[ -h "$CONFIG" ] || fail "the link was replaced"
same "mode" 644 "$(stat -Lc %a "$CONFIG")"
tail -c "$(wc -c <"$OBJ/original")" "$CONFIG" | cmp "$OBJ/original" - ||
    fail "the user's lines have changed"
same "lines with no CR" 1 "$(grep -cv "$(printf '\r')\$" "$CONFIG")"
kill $inner

# ssh cannot tell this user from none at the top of a file, so the block would
# also take over "ssh typed", which is another account.
printf '%s\n' "Host typed" "User someone" "Host *" \
    "ProxyCommand $OBJ/reach %h" >"$OBJ/other config"
fails "an edit that would reach too far" adopt -F "$OBJ/other config" --retire \
    "$USER@typed" idle
said '"ssh -G typed" shows' "Match originalhost typed user $USER"
row idle "sk recorded retired"
lists typed old
! grep -q 'id_.*typed' "$OBJ/other config" || fail "the block was written"
[ -e "$OBJ/other config.before-larch.1" ] || fail "no backup"

# Here the configuration names the user, who is not the local one.
rm "$CONFIG"
new_host team
echo "deploy:x:$(id -u):$(id -g)::$HOSTS/team:/bin/sh" >>"$HOSTS/team.passwd"
write_config "Host team" "User deploy" "Host hop" "ProxyJump deploy@team:22"
fails "a jump that no block can name" adopt --retire team
said "The old key stays" "ssh://deploy@team:22"
is_recorded team
is_recorded deploy@team team
lists team old

printf '\357\273\277Host idle\n' >"$OBJ/bad"
fails "a byte order mark" adopt -F "$OBJ/bad"
said "byte order mark"
printf 'Host idle\n\302\240 Port 22\n' >"$OBJ/bad"
fails "a no-break space" adopt -F "$OBJ/bad"
said "line 2: Bad configuration option"
fails "a missing file" adopt -F "$OBJ/missing" idle
said "Cannot read $OBJ/missing"

# However many hosts there are, each passphrase is typed once.
new_host one two three
$SSHKEYGEN -q -p -a 1 -P '' -N before -f "$HOME/.ssh/id_ed25519" >/dev/null
write_config "Host one two three"
works "passphrases, at a terminal" on_terminal "ssh-larch adopt" \
    "(yes/no)" yes "Enter passphrase (" after "again" after \
    "id_ed25519" wrong "id_ed25519" before
same "prompts for keys" 2 "$(grep -c "passphrase for key" "$SAID")"
row three "sk recorded kept"
$SSHKEYGEN -y -P after -f "$LARCH_HOME/id_two" >/dev/null ||
    fail "the new key has another passphrase"
