# SPDX-License-Identifier: ISC
# An account goes from one log to three, five and one again, with the same keys
# and all its records. One of its devices is switched off throughout.
# shellcheck disable=SC2046 # each log is a word

tid="changing the logs"

. "$SRC/lib/change.sh"

# refused DESCRIPTION TEXT LOG...
refused() {
	_why=$1 _expected=$2
	shift 2
	fails "$_why" as_owner logs set --yes "$@"
	said "$_expected"
	unsaid "larch-recovery-"
}

start_logs 1 2 3 4 5
at_log 1
larch_enroll
larch_register key
larch_register plain "$OBJ/plain" ecdsa
add_device off >/dev/null || fatal "no second device"
on off larch_register sleeper
logs_in "on one log" key
on off logs_in "the other device" sleeper
two=$(invitations 2) three=$(invitations 3) one=$(url_of 1)
joiner=$(as_owner invite 2>/dev/null)

before=$(documents_at 1)
refused "two logs" "1, 3 or 5" "$one" "$two"
refused "six logs" "1, 3 or 5" "$one" "$two" "$three" a.example b.example c.x
refused "one log twice" "given twice" "$one" "$two" "$(invitations 2)"
refused "an address and its invitation" "given twice" "$one" "$two" \
    "$(invitations 1)"
refused "a log with no invitation" "no log at $(url_of 3)" "$one" "$two" \
    "$(url_of 3)"
refused "plain HTTP" "Log 1 is neither" "http://${one#*//}" "$two" "$three"
refused "a cut invitation" "of log 3 has a typo" "$one" "$two" "${three%????}"
refused "an owner's invitation" "for a new device" "$one" "$two" "$joiner"
refused "the code as an argument" "never an argument" "$one" "$two" "$CODE"
refused "no supply" "--presignatures" --presignatures 0 "$one" "$two" "$three"
stop_logs 3
refused "a new log that is down" "$(url_of 3)" "$one" "$two" "$three"
start_logs 3
fails "no terminal and no --yes" as_owner logs set "$one" "$two" "$three"
said "--yes" "joins   $(url_of 2)" "stays   $one" "any 2 of the 3"
echo "$CODE" >"$OBJ/code"
fails "the answer no" on_terminal "ssh-larch logs set --owner $one $two $three \
    <$OBJ/code" "(yes/no)" no
! as_owner logs set --yes "$one" "$two" "$three" >/dev/null 2>&1 ||
    fail "changed to an unseen code"
same "documents signed by refused changes" "$before" "$(documents_at 1)"
same "accounts made by them" 0 "$(sqlite3 "$OBJ/log2/log.db" \
    "SELECT count(*) FROM accounts")"

# The address is as a browser shows it, and an invitation as a mail wraps it.
set_logs "to three logs" here "${one#*//}/" $(echo "$two" | fold -w 30) "$three"
logs_in "on three logs" key
stop_logs 1
logs_in "without the first log" plain
start_logs 1
before=$(documents_at 1 $LIST)
set_logs "the same logs in another order" here $(urls 3 1) "$two"
said "has these logs already"
same "lists after that" "$before" "$(documents_at 1 $LIST)"
same "the code after that" "$OLD_CODE" "$CODE"

set_logs "to five logs" here $(urls 1 2 3) $(invitations 4 5)
stop_logs 1 4
logs_in "without two of five" key
start_logs 1 4

echo "$CODE" >"$OBJ/code"
works "to one log, on a terminal" on_terminal \
    "ssh-larch logs set --owner $(url_of 4) <$OBJ/code" "(yes/no)" yes
said "leaves  $one" "The change is complete"
CODE=$(sed -n '/^larch-recovery/,/^[[:space:]]*$/p' "$SAID" | tr -d '\r')
stop_logs 2 3 5
logs_in "on one log again" plain
on off logs_in "the device that was off" sleeper
stop_logs 1
on off logs_in "that device, without its old log" sleeper

same "the records" "key key key plain plain sleeper sleeper sleeper" "$(names)"
works "the owner's check" as_owner audit --check
check_gives 0 "the device's check"
rekey here
logs_in "after a rekey" key
works "the owner's check after it" as_owner audit --check
stop_logs 4
