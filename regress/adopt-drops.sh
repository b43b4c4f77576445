# SPDX-License-Identifier: ISC
# A step is a connection, a session, or a host's reading or renaming of a file.
# The host dropN loses its connection at step N.

tid="adopt is interrupted at each step"

. "$SRC/lib/adopt.sh"

STEPS=14

start_log
larch_enroll 0
write_config

mkdir "$OBJ/bin"
cat >"$OBJ/step" <<'EOC'
echo >>"$host.steps"
if [ "$(wc -l <"$host.steps")" -eq "${host##*[a-z]}" ]; then
	case $host in
	*/killed*)	read -r group <"$host.group"; kill -9 "-$group" ;;
	*)		kill -9 "${connection:-$$}" ;;
	esac
fi
EOC
for tool in cat mv; do
	printf '#!/bin/sh\n. %s\nexec %s "$@"\n' "$OBJ/step" \
	    "$(command -v $tool)" >"$OBJ/bin/$tool"
	chmod +x "$OBJ/bin/$tool"
done

# frail_host NAME
frail_host() {
	new_host "$1"
	cat "$OBJ/spare.pub" >>"$(keys_of "$1")"
	echo ". $OBJ/step" >"$HOSTS/$1.connect"
	echo ". $OBJ/step; export host connection PATH=$OBJ/bin:\$PATH" \
	    >"$HOSTS/$1.session"
}

drops=$(seq -f drop%g $((STEPS + 1)))
for host in $drops; do
	frail_host "$host"
done
# shellcheck disable=SC2086
fails "connections drop" adopt --retire $drops
said "Not finished: $STEPS of $((STEPS + 1))"
same "steps" $STEPS "$(wc -l <"$HOSTS/drop$((STEPS + 1)).steps")"

# The host killedN kills the command itself: by default, once before the
# configuration is changed and once after.
killed=$(printf 'killed%s\n' 7 9)
[ -z "$TEST_LONG" ] || killed=$(seq -f killed%g $STEPS)
for host in $killed; do
	frail_host "$host"
	fails "$host" env TMPDIR="$OBJ" setsid -w sh -c \
	    'echo $$ >"$0.group"; exec ssh-larch adopt --yes --retire "$1"' \
	    "$HOSTS/$host" "$host"
	unsaid "OLD KEY"
done

for host in $drops $killed; do
	: >"$HOSTS/$host.connect"
	: >"$HOSTS/$host.session"
	gets_in "$host"
done
# shellcheck disable=SC2086
works "running it again" adopt --retire $drops $killed
for host in $drops $killed; do
	row "$host" "sk recorded retired"
	{
		cat "$OBJ/spare.pub"
		echo "$(cut -d' ' -f1,2 "$LARCH_HOME/id_$host.pub") larch:$host"
	} | diff - "$(keys_of "$host")" || fail "$host has other lines"
	same "blocks for $host" 1 "$(grep -c "originalhost $host " "$CONFIG")"
done
