# SPDX-License-Identifier: ISC

tid="logins with three logs"

. "$SRC/lib/psipk.sh"
. "$SRC/lib/quorum-login.sh"

sed -i /BatchMode/d "$OBJ/client_config"
echo "PsipkKnownHostsFile none" >>"$OBJ/client_config"
SUPPLY=200
start_logs 1 2 3
quorum_enroll 1 2 3
larch_register sk
larch_register plain "$OBJ/plain" ecdsa
authorize sk plain

works "status" ssh-larch status
said "$(url_of 1) (answers)" "$(url_of 2) (answers)" "$(url_of 3) (answers)" \
    "Live signing:   yes" "Presignatures:  200 left"
works "logs" ssh-larch logs
said "$(url_of 3)" "2+3  200"
same "addresses" "$(url_of 1) $(url_of 2) $(url_of 3)" "$(of_logs url)"
same "health" "ok ok ok" "$(of_logs health)"
same "epochs" "1 1 1" "$(of_logs epoch)"

for key in sk plain; do
	signs "ssh-keygen with the $key key" $key
	accepted psipk "the $key key by psipk" -i "$OBJ/$key"
	showed_no_key
	accepted publickey "the $key key by publickey" "$(only_by publickey)" \
	    -i "$OBJ/$key"
	use_agent
	add "$OBJ/$key"
	accepted psipk "the $key key in the agent" -i "$OBJ/$key.pub"
	no_agent
done
accepted psipk "PKCS#11" -oPKCS11Provider="$PREFIX/lib/pkcs11-larch.so" \
    -i "$OBJ/plain.pub"
sed -i /^Psipk/d "$OBJ/client_config"
CLIENT=$STOCK/ssh
accepted publickey "the provider in a stock ssh" -i "$OBJ/sk" \
    -oSecurityKeyProvider="$PREFIX/lib/libsk-larch.so"
same "one quorum sees every login" "10 10 0" "$(of_logs records)"
same "each takes one presignature" "190 190 200" "$(of_logs presignatures)"

_what="logins at once"
pids=
for i in 1 2 3 4 5 6; do
	larch_sign sk 2>"$OBJ/said.$i" &
	pids="$pids $!"
done
for pid in $pids; do
	wait "$pid" || fail "$_what: one failed"
done
same "$_what: warnings" "" "$(cat "$OBJ"/said.?)"
settled
same "$_what: records" "16 16 0" "$(of_logs records)"
same "$_what: alarm" false "$(ssh-larch status --json | json_field alarm)"

cp -a "$LARCH_HOME" "$OBJ/copy"
signs "after a backup of the folder" sk
signs "and again" sk
settled
rm -r "$LARCH_HOME"
cp -a "$OBJ/copy" "$LARCH_HOME"
counting works "a restored folder" larch_sign sk
said "holds 2 records that this device did not send" "restored from a backup"
same "$_what: it skips the used presignatures" "1 1 0" "$GAINED"
settled
ssh-larch audit --acknowledge >"$SAID" 2>&1
signs "once that is acknowledged" sk

settled
stop_logs 1
works "a thief signs with the last two logs" \
    env LARCH_HOME="$OBJ/copy" sh -c \
    "echo message | $SSHKEYGEN -q -Y sign -n test -f $OBJ/sk"
start_logs 1
# A login does not wait for the pulse of a log that it does not use.
sees_thief() {
	larch_sign sk >"$SAID" 2>&1 &&
	    grep -qF "$(url_of 3) holds 1 record that" "$SAID"
}
eventually sees_thief || fail "no alarm from the third log: $(cat "$SAID")"
said "WARNING: someone else may have used"

settled
works "revoking" as_owner revoke "$DEVICE"
fails "a revoked device" larch_sign sk
said "No quorum" "has been revoked"
fails "its status" ssh-larch status
said "(revoked)" "Live signing:   no"
