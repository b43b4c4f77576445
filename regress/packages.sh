# SPDX-License-Identifier: ISC
# mk/packages leaves no server running or enabled. Here it has a stand-in for
# apt-get, and a scratch folder for its root.

tid="installing packages"

export DPKG_ROOT="$OBJ/root"
policy=$DPKG_ROOT/usr/sbin/policy-rc.d
mkdir -p "$OBJ/bin" "$DPKG_ROOT/usr/sbin" "$DPKG_ROOT/etc/init.d"
touch "$DPKG_ROOT/etc/init.d/postgresql"

# program NAME BODY
program() {
	printf '#!/bin/sh\n%s\n' "$2" >"$OBJ/bin/$1"
	chmod +x "$OBJ/bin/$1"
}
program sudo 'exec "$@"'
program dpkg-query 'case $* in *haproxy) ;; *) echo installed ;; esac'
program update-rc.d "echo \$* >>$OBJ/calls"
program apt-get "case \$* in *install*)
	touch $DPKG_ROOT/etc/init.d/haproxy
	$policy haproxy start
	echo policy \$? >>$OBJ/calls
	exit \$APT_STATUS
esac"

# installs APT-STATUS POLICY-STATUS
installs() {
	rm -f "$OBJ/calls" "$DPKG_ROOT/etc/init.d/haproxy"
	APT_STATUS=$1 PATH=$OBJ/bin:$PATH "$TOP/mk/packages" test 2>"$OBJ/err"
	[ $? -eq "$1" ] || fail "wrong status: $(cat "$OBJ/err")"
	[ "$(xargs <"$OBJ/calls")" = "policy $2 haproxy disable" ] ||
	    fail "wrong calls: $(cat "$OBJ/calls")"
}

for status in 0 1; do
	installs $status 101
	[ ! -e "$policy" ] || fail "its policy was left behind"
done
program policy 'exit 104'
mv "$OBJ/bin/policy" "$policy"
installs 0 104
[ -x "$policy" ] || fail "the machine's own policy is gone"
