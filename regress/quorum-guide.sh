# SPDX-License-Identifier: ISC
# Runs the commands of docs/several-logs.md, with our logs and invitations.

tid="commands in the guide to three logs"

. "$SRC/lib/quorum.sh"

export LARCH_TIMEOUT=120
grep '^ssh-larch ' "$TOP/docs/several-logs.md" | sort >"$OBJ/commands"
: >"$OBJ/done"

# run PATTERN [LOG...]: each INVITE becomes one from the next of those logs.
run() {
	grep -e "$1" "$OBJ/commands" | tee -a "$OBJ/done" >"$OBJ/found"
	[ "$(wc -l <"$OBJ/found")" -eq 1 ] || fatal "not one command like $1"
	shift
	command=$(sed -e "s|https://a.example.org|$(url_of 1)|" \
	    -e "s|https://b.example.org|$(url_of 2)|" \
	    -e "s|https://c.example.org|$(url_of 3)|" \
	    -e "s/enroll\|logs set/& --presignatures $SUPPLY/" "$OBJ/found")
	for n; do
		command=$(echo "$command" | sed "s/INVITE/$(invitations "$n")/")
	done
	echo "$CODE" >"$OBJ/code"
	case $command in
	*"logs "*--owner*) set -- "(yes/no)" yes ;;
	*) set -- ;;
	esac
	works "$(cat "$OBJ/found")" on_terminal "$command <$OBJ/code" "$@"
	shown=$(tr -d '\r' <"$SAID" | grep '^larch-recovery-')
	CODE=${shown:-$CODE}
}

start_logs 1 2 3 4
run 'enroll' 1 2 3
run 'logs$'
said "$(url_of 1)" "$(url_of 2)" "$(url_of 3)"

LARCH_HOME=$OBJ/moving
quorum_enroll 1
larch_register prod
run 'a.example.org INVITE INVITE' 2 3
stop_logs 3
run 'b.example.org INVITE' 4
run 'write-off'
back_up_log 1
restore_log 1
works "with one log restored" larch_sign prod
said "approve --owner --restored"
run 'restored'
stop_logs 2
works "with the restored log and the new one" larch_sign prod

sort "$OBJ/done" | diff - "$OBJ/commands" || fail "some commands were not run"
