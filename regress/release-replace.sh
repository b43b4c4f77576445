# SPDX-License-Identifier: ISC
# A device that a release enrolled becomes recoverable, and is replaced.

tid="replacing a released device"

. "$SRC/lib/release.sh"
. "$SRC/lib/owner.sh"
. "$SRC/lib/replace.sh"

replace_released() {
	use old
	LOG_DIR=$WORK/log LARCH_HOME=$WORK/device
	start_log
	larch_enroll 100
	larch_register prod "$WORK/prod"
	signs "old: a dealt signature" "$TAG/prod"
	stop_log

	use new
	start_log
	LARCH_HOME=$WORK/new
	fails "before it is recoverable" here replace "$DEVICE"
	said "no recoverable keys" "will be lost" prod
	LARCH_HOME=$WORK/device
	works "upgrading" here upgrade --yes --recoverable
	LARCH_HOME=$WORK/new
	works "replacing" replace "$DEVICE"
	said "may have had a batch"
	unsaid "will be lost"
	same_key "$TAG/prod" "$TAG/new/prod"
	signs "the key of version 1" "$TAG/new/prod"
	same "the records" "prod prod" \
	    "$(as_owner audit --json | json_field name | xargs)"
	works "the owner's check" as_owner audit --check
	stop_log
}

for_each_release replace_released
