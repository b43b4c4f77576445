# SPDX-License-Identifier: ISC
# One restored log is brought back by the others. When two are restored, their
# operators confirm the owner, who names the devices that may sign again.
# shellcheck disable=SC2046 # each log is a word

tid="restored logs among several"

. "$SRC/lib/change.sh"

# confirm N: does what that log's refusal asks of its operator.
confirm() {
	_asked=$(sed -n "s|.*$(url_of "$1")[^)]*larchd confirm-owner ||p" \
	    "$OBJ/refusals" | cut -d "'" -f 1)
	works "log $1's operator" operator_of "$1" confirm-owner $_asked
}

start_logs 1 2 3
back_up_log 3
at_log 1
larch_enroll
larch_register key
spare=$(add_device spare) || fatal "no second device"
stolen=$(add_device stolen) || fatal "no third device"
set_logs "to three logs" here "$(url_of 1)" $(invitations 2 3)
fails "with no restore" as_owner approve --restored
said "nothing to approve"

back_up_log 1
works "revoking" as_owner revoke "$stolen"
logs_in "before the restore" key
restore_log 1
logs_in "with one log restored" key
ssh-larch status >"$SAID" 2>&1
said "$(url_of 1)" "approve --owner --restored"
works "bringing it back" here approve --restored
said "All 3 logs serve"
stop_logs 2
logs_in "with that log" key
start_logs 2
same "the revocation that it had lost" revoked "$(field_of "$stolen" state)"

back_up_log 1
back_up_log 2
restore_log 1
restore_log 2
fails "with two logs restored" larch_sign key
fails "a rekey" as_owner rekey --json
said "approve --owner --restored"
fails "no terminal and no name" as_owner approve --restored
said "Name the devices"
fails "naming a revoked device" as_owner approve --restored "$stolen"
said "is revoked"
fails "before the operators confirm" here approve --restored "$DEVICE" "$spare"
said "$(url_of 1)" "$(url_of 2)" "larchd confirm-owner" "stays locked"
cp "$SAID" "$OBJ/refusals"
fails "signing meanwhile" larch_sign key
confirm 1
confirm 2

# The refused opening named the spare device, and must not count now.
works "opening" here approve --restored "$DEVICE"
said "$DEVICE" "can sign again" "stays frozen"
stop_logs 3
logs_in "with the two restored logs" key
start_logs 3
same "the device that was not named" frozen "$(field_of "$spare" state)"
works "naming it later" as_owner approve --restored spare
same "that device" active "$(field_of "$spare" state)"
same "the records" "key key key key" "$(names)"

# This backup is from before the account came to log 3.
restore_log 3
ssh-larch status >"$SAID" 2>&1
said "$(url_of 3) does not know this device" "devices --owner"
unsaid "ssh-larch enroll"
works "a log that has lost the account" as_owner devices
said "$(url_of 3) does not have this account" "logs set --owner"
set_logs "inviting it again" as_owner $(urls 1 2) $(invitations 3)
works "after that" as_owner devices
unsaid "$(url_of 3)"
stop_logs 1 2 3
