# SPDX-License-Identifier: ISC

tid="the owner"

. "$SRC/lib/larch.sh"

# typed DESCRIPTION COMMAND...: the recovery code, passed through that filter.
typed() {
	what=$1
	shift
	echo "$CODE" | "$@" >"$OBJ/typed"
	works "$what" ssh-larch devices --owner <"$OBJ/typed"
}

start_log
start_liar
larch_enroll 30
laptop=$DEVICE
larch_register prod
signs "the laptop" prod

LARCH_HOME=$OBJ/desktop
# Here and below, a reply that is lost once must make no difference.
fault /v2/owner/invite lose
invitation=$(as_owner invite 2>/dev/null)
works "a second device" ssh-larch enroll --json --label "my desk" \
    --presignatures 100 "$invitation"
said '"recovery_code":null'
desktop=$(json_field device <"$SAID")
name='=cmd|"/c calc",;@x é'
fault /v1/name lose
larch_register "$name" "$OBJ/odd"
sleep 1
signs "the desktop" odd
same "its own audit" "$desktop" "$(audited device)"
LARCH_HOME=$OBJ/device
sleep 1
middle=$(date -u +%Y-%m-%dT%H:%M:%SZ)
signs "the laptop again" prod

owner_audit() {
	as_owner audit --json "$@" | json_field device | xargs
}
same "all devices" "$laptop $desktop $laptop" "$(owner_audit)"
same "--device" "$desktop" "$(owner_audit --device "my desk")"
same "--name" "$desktop" "$(owner_audit --name "$name")"
same "--since" "$laptop" "$(owner_audit --since "$middle")"
same "--since, an age" "$laptop $desktop $laptop" "$(owner_audit --since 1h)"
for TZ in CET-1CEST '<+0545>-5:45' '<-03>3' UTC-3; do
	export TZ
	# The last row's TIME column, with its padding.
	time=$(as_owner audit | tail -n 1 | sed 's/prod.*//; s/ [0-9a-f]\{8\} $//')
	same "--since \"$time\"" "$laptop" "$(owner_audit --since "$time")"
done
unset TZ
fails "--since, no such day" as_owner audit --since 2031-02-30
[ ! -e "$OBJ/nowhere" ] || fail "--owner wrote a folder"

verbose "$tid: text stays text"
echo x | LARCH_HOME=$OBJ/desktop $SSHKEYGEN -q -Y sign -f "$OBJ/odd" \
    -n "$(printf '+1\033[2J\n\377\\"')" >/dev/null || fail "cannot sign"
for format in "" --json --csv; do
	as_owner audit $format >"$OBJ/audit$format"
done
python3 - "$OBJ/audit" "$name" <<'EOF' || fail "unsafe output"
import csv, json, sys
path, name = sys.argv[1:]
claimed = r'+1\x1b[2J\x0a\xff\"'
table = open(path, encoding="utf-8").read().splitlines()
assert len(table) == 5 and claimed in table[4], table
last = [json.loads(line) for line in open(path + "--json")][3]
assert (last["name"], last["claimed"]["namespace"]) == (name, claimed), last
assert last["claimed"]["namespace_hex"] == b'+1\033[2J\n\377\\"'.hex(), last
last = list(csv.DictReader(open(path + "--csv", newline="")))[3]
assert last["name"] == "'" + name.replace(";", ";'"), last
assert last["claimed_namespace"] == "'" + claimed, last
EOF

typed "capitals" tr '[:lower:]' '[:upper:]'
typed "spaces" tr - ' '
typed "lines" fold -w 17
typed "look-alikes" sed 's/0/O/g; s/1/l/g'
typed "a caption" sed 's/^/My larch recovery code: /'
typed "text that follows" sed 's/$/ (laptop)\n\nKeep it on paper./'
typed "UTF-16" iconv -t UTF-16
code=$CODE
CODE=$(echo "$code" | sed -E 's/^(.{100})[^2]/\12/; t; s/^(.{100})./\13/')
fails "a typo" as_owner devices
said typo
CODE=${code}0
fails "a digit too many" as_owner devices
said typo
CODE=$code
fails "the code as an argument" ssh-larch devices --owner "$CODE" </dev/null
said "never an argument"
works "on a terminal" on_terminal "ssh-larch devices --owner" \
    code: "$(echo "$CODE" | cut -c1-60)" rest, "$(echo "$CODE" | cut -c61-)"
said "$laptop"
unsaid "$(echo "$CODE" | cut -c1-40)"

fails "nothing to approve" as_owner approve
said "ssh-larch refill"
fault /v1/batch lose
works "a refill" ssh-larch refill --presignatures 2500
same "before approval" 28 "$(presignatures_left)"
cp -a "$LARCH_HOME" "$OBJ/stolen"
batch=$(awk '/^Uploaded/ { print $3 }' "$SAID")
(LARCH_HOME=$OBJ/stolen ssh-larch refill --presignatures 2500 >/dev/null) ||
    fail "the thief could not refill"
fails "approving a swapped batch by name" as_owner approve "$laptop" "$batch"
said "Not approved"
echo "$CODE" >"$OBJ/typed"
fails "approving a swapped batch here" ssh-larch approve --owner <"$OBJ/typed"
said "Not approved"
works "status" ssh-larch status
said "did not come from this device"
check_gives 3 "a swapped batch"

fault /v1/chunk stall
kill_when_held ssh-larch refill --presignatures 2500
fails "approving half a batch" approve_waiting
fault /v1/chunk lose
works "a refill again" ssh-larch refill --presignatures 2500
said "did not come from this device"
works "acknowledging" ssh-larch audit --acknowledge
for i in $(seq 28); do
	larch_sign prod 2>/dev/null || fail "signature $i failed"
done
works "signing while a batch is not approved" larch_sign prod
same "a batch that is not approved" 0 "$(presignatures_left)"
fault /v2/owner/documents lose 6
works "approval" approve_waiting
said "$laptop" "2500 presignatures" trusts
signs "an approved batch" prod
same "after approval" 2499 "$(presignatures_left)"

fails "a limit of 0" as_owner limit "$laptop" 0
works "a limit" as_owner limit "$(echo "$laptop" | cut -c1-8)" 5
fails "above the limit" larch_sign prod
said "per hour" "ssh-larch limit --owner"
works "no limit" as_owner limit "$laptop" none
signs "without the limit" prod

fails "revoking a stranger" as_owner revoke 0123456789abcdef
fault /v2/owner/documents lose 7
works "revoking" as_owner revoke "$desktop"
same "states" "active revoked" \
    "$(as_owner devices --json | json_field state | xargs)"
fails "a revoked device's status" env LARCH_HOME="$OBJ/desktop" ssh-larch status
said "(revoked)" "Live signing:   no"
same "the one log's health" ok "$(ssh-larch logs --json | json_field health)"

as_owner audit --json >"$OBJ/before"
invitation=$(as_owner invite 2>/dev/null)
! as_owner rekey >/dev/full 2>&1 || fail "changed to an unseen code"
fault /v2/owner/documents lose 2
works "a new code, despite a lost reply" as_owner rekey --json
code=$(json_field recovery_code <"$SAID")
fails "the old code" as_owner devices
said "does not know this recovery code"
CODE=$code
as_owner audit --json | cmp - "$OBJ/before" || fail "the new code reads less"
signs "after the new code" prod
LARCH_HOME=$OBJ/third
fails "the old code's invitation" ssh-larch enroll "$invitation"

fault /v2/owner/devices flip 250
fails "an altered wrap" as_owner audit --check
said "has other keys or another limit for device $laptop"
stop_log
