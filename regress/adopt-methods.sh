# SPDX-License-Identifier: ISC

tid="adopt over passwords and certificates"

. "$SRC/lib/adopt.sh"

start_log
larch_enroll 0

new_host fresh twostep signed pair echo
# This account has no .ssh yet, and the configuration forbids keys.
rm -r "$HOSTS/fresh/.ssh"
echo "$USER:$(openssl passwd -6 secret):1:0:99999:7:::" >"$OBJ/host.shadow"
for host in fresh twostep; do
	printf '%s\n' "PasswordAuthentication yes" "PermitRootLogin yes" \
	    >"$HOSTS/$host.config"
	echo "export NSS_WRAPPER_SHADOW=$OBJ/host.shadow" >"$HOSTS/$host.connect"
done
echo "AuthenticationMethods publickey,password" >>"$HOSTS/twostep.config"
new_key ca
$SSHKEYGEN -q -s "$OBJ/ca" -I user -n "$USER" "$OBJ/spare.pub"
echo "cert-authority $(cat "$OBJ/ca.pub")" >"$(keys_of signed)"
echo "AuthenticationMethods publickey,publickey" >"$HOSTS/pair.config"
cat "$OBJ/spare.pub" >>"$(keys_of pair)"
echo 'exec head -n 5' >"$HOSTS/echo.session"
write_config "Host fresh" "PubkeyAuthentication no" \
    "PreferredAuthentications password" \
    "Host signed pair" "IdentityFile $OBJ/spare" \
    "Host pair" "IdentityFile $OBJ/old"

user_says secret
fails "five hosts" adopt --retire fresh twostep signed pair echo
# One password for fresh, and one for each of three logins to twostep.
prompted 4
row fresh "sk recorded none"
row twostep "sk recorded retired"
row signed "sk recorded none"
row echo "sk by hand"
said "pair: The host wants several keys" "Not finished: 2 of 5"
same "modes" "700 600" \
    "$(stat -c %a "$HOSTS/fresh/.ssh" "$(keys_of fresh)" | xargs)"
lists signed ca
lists pair old
unlists twostep old
for host in fresh twostep signed; do
	is_recorded $host
done

new_host mute
echo 'cat >/dev/null' >"$HOSTS/mute.session"
[ -z "$TEST_LONG" ] || {
	fails "a host that says nothing" env LARCH_TIMEOUT=1 ssh-larch adopt mute
	said "no answer in 6 seconds"
}
