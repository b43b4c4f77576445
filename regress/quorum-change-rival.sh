# SPDX-License-Identifier: ISC
# Two switches out of one epoch leave two live epochs, until a later change
# drops the lower one.
# shellcheck disable=SC2046 # each log is a word

tid="two live epochs"

. "$SRC/lib/change.sh"

DOCUMENTS=/v2/owner/documents

# split_switch N COMMAND [ARGS...]: its switch reaches log N, but not 1 or 2.
split_switch() {
	_lucky=$1
	shift
	fault_at 1 $DOCUMENTS swallow $SWITCH
	fault_at 2 $DOCUMENTS swallow $SWITCH
	fault_at "$_lucky" $DOCUMENTS stall $SWITCH
	crash "1 2 $_lucky" "$@"
}

use_proxies
start_logs 1 2 3 4
connect 1 2 3 4
at_log 1
larch_enroll
larch_register key
set_logs "to three logs" as_owner "$(url_of 1)" $(invitations 2 3)

# Log 3 alone learns that it is now the only log, and the account goes on there.
split_switch 3 logs set "$(url_of 3)"
cut_off 1 2
stranded=$(with "$SHOWN" add_device stranded) || fatal "no second device"
with "$SHOWN" as_owner limit "$DEVICE" 50 >"$SAID" 2>&1
cut_off 3
connect 1 2
set_logs "a second switch" as_owner $(urls 1 2) "$(invitations 4)"
connect 3
check_fails "two live epochs" as_owner
said "two changes"
fails "dropping one, unasked" as_owner logs set $(urls 1 2 4)
said "Device $stranded (stranded) is only in list" "is dropped"
set_logs "dropping one" as_owner $(urls 1 2 4)
same "its device" revoked "$(field_of "$stranded" state)"
same "its limit" 50 "$(field_of "$DEVICE" hourly_limit)"
works "the owner's check" as_owner audit --check

# This time the lower epoch has another code. Its switch comes late to logs 1
# and 2, which have erased it, and must not make that code the owner's there.
split_switch 4 rekey
cut_off 4
set_logs "replacing log 4" as_owner $(urls 1 2 3)
connect 4
set_logs "finishing, without the other code" as_owner $(urls 1 2 3)
said "$(url_of 4) answers only to another recovery code" "not complete"
echo "$CODE" >"$OBJ/code"
works "finishing, with it" on_terminal "ssh-larch logs set --owner --yes \
    --presignatures $SUPPLY $(urls 1 2 3 | xargs) <$OBJ/code" \
    "to give? (yes/no)" yes "code:" "$SHOWN"
said "is dropped" "The change is complete"
fails "the late switch's code" with "$SHOWN" as_owner devices
cut_off 4
works "the owner's check in the end" as_owner audit --check
logs_in "after" key
cut_off 1 2 3
stop_logs 1 2 3 4
