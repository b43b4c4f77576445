# SPDX-License-Identifier: ISC
# A device that a release enrolled keeps its keys through a change of logs, and
# signs again once it is upgraded.
# shellcheck disable=SC2046 # each log is a word

tid="a released device and a change of logs"

. "$SRC/lib/release.sh"
. "$SRC/lib/change.sh"

change() {
	use old
	LARCH_HOME=$WORK/device
	start_logs 1
	larch_enroll 100
	larch_register prod "$WORK/prod"
	signs "old: a dealt signature" "$TAG/prod"
	stop_logs 1

	use new
	start_logs 1 2 3
	set_logs "to three logs" as_owner "$(url_of 1)" $(invitations 2 3)
	said "Device $DEVICE" "is not upgraded"
	fails "before the upgrade" larch_sign "$TAG/prod"
	said "ssh-larch upgrade --owner"
	works "upgrading" here upgrade --yes
	stop_logs 1
	logs_in "after it, without the first log" "$TAG/prod"
	start_logs 1
	same "the records" "prod prod" "$(names)"
	works "the owner's check" as_owner audit --check
	stop_logs 1 2 3
	rm -r "$OBJ/log1" "$OBJ/log2" "$OBJ/log3"
}

for_each_release change
