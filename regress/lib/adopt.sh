# SPDX-License-Identifier: ISC
# Shared by the tests of ssh-larch adopt. A host NAME has the home folder
# $HOSTS/NAME and an sshd for each connection, unpatched unless a test says so.
# Beside the folder, a test may put:
#	NAME.sshd	the path of another sshd
#	NAME.config	lines of sshd_config
#	NAME.connect	sh commands, run before each connection
#	NAME.session	sh commands, run before each session's command
# NAME.count has a line for each connection so far.

. "$SRC/lib/psipk.sh"
. "$SRC/lib/larch.sh"

HOSTS=$OBJ/hosts
CONFIG=$HOME/.ssh/config
export LARCH_TIMEOUT=120

mkdir -p "$HOSTS" "$HOME/.ssh"
echo "* $(cat "$OBJ/ssh-ed25519.pub")" >"$HOME/.ssh/known_hosts"
new_key old
new_key spare
cp "$OBJ/old" "$HOME/.ssh/id_ed25519"
cp "$OBJ/old.pub" "$HOME/.ssh/id_ed25519.pub"

cat >"$OBJ/reach" <<EOC
#!/bin/sh
host=$HOSTS/\$1
echo >>"\$host.count"
. "\$host.connect"
NSS_WRAPPER_PASSWD=\$host.passwd exec "\$(cat "\$host.sshd")" -i \\
    -f "\$host.sshd_config" -E "\$host.log"
EOC
cat >"$OBJ/session" <<EOC
#!/bin/sh
host=\$1 connection=\$2
. "\$host.session"
exec \$through /bin/sh -c "\$SSH_ORIGINAL_COMMAND"
EOC
chmod +x "$OBJ/reach" "$OBJ/session"

# new_host NAME...: each authorizes the key "old".
new_host() {
	for _name; do
		_host=$HOSTS/$_name
		mkdir -p "$_host/.ssh"
		cp "$OBJ/old.pub" "$_host/.ssh/authorized_keys"
		sed "s|:$HOME:|:$_host:|" "$NSS_WRAPPER_PASSWD" >"$_host.passwd"
		echo "$STOCK/stock-sshd" >"$_host.sshd"
		touch "$_host.config" "$_host.connect" "$_host.session" \
		    "$_host.count"
		cat >"$_host.sshd_config" <<EOC
Include $_host.config
HostKey $OBJ/ssh-ed25519
KexAlgorithms curve25519-sha256
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
ForceCommand exec $OBJ/session $_host \$PPID
EOC
	done
}

# keys_of NAME: the path of its authorized_keys.
keys_of() {
	echo "$HOSTS/$1/.ssh/authorized_keys"
}

# write_config [LINE...]: these, and then the way to every host.
write_config() {
	printf '%s\n' "$@" "Host *" "    ProxyCommand $OBJ/reach %h" >"$CONFIG"
}

adopt() {
	ssh-larch adopt --yes "$@"
}

# row NAME WORDS: the last table has a row for that host that begins so.
row() {
	tr -s ' ' <"$SAID" | grep -qF -e "$1 $2" ||
	    fail "$_what: no row \"$1 $2\" in: $(cat "$SAID")"
}

# lists NAME KEY and unlists NAME KEY: is $OBJ/KEY.pub in its authorized_keys?
lists() {
	grep -qF "$(cut -d' ' -f2 "$OBJ/$2.pub")" "$(keys_of "$1")" ||
	    fail "$_what: $1 lacks the key $2"
}

unlists() {
	! grep -qF "$(cut -d' ' -f2 "$OBJ/$2.pub")" "$(keys_of "$1")" ||
	    fail "$_what: $1 still has the key $2"
}

# gets_in [SSH ARGS...] NAME: logs in as the user would.
gets_in() {
	$REAL_SSH -n -oControlPath=none "$@" true >"$OBJ/login" 2>&1 ||
	    fail "$_what: locked out of $*: $(cat "$OBJ/login")"
}

records_of() {
	ssh-larch audit --json --name "$1" | wc -l
}

# is_recorded NAME [KEY'S NAME]: such a login leaves a record.
is_recorded() {
	_before=$(records_of "${2:-$1}")
	gets_in "$1"
	[ "$(records_of "${2:-$1}")" -gt "$_before" ] ||
	    fail "$_what: the login to $1 left no record"
}

fingerprint() {
	$SSHKEYGEN -lf "$OBJ/$1.pub" | cut -d' ' -f2
}
