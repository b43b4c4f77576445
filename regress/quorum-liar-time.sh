# SPDX-License-Identifier: ISC
# With the default patience, no lie adds a second to a login.
# alone
# long

tid="the time that a lying log costs"

. "$SRC/lib/quorum-liar.sh"

SUPPLY=200
start_liars 1
start_logs 2 3
quorum_enroll 1 2 3
larch_register key
unset LARCH_TIMEOUT

# timed: a login. Sets $MS.
timed() {
	start=$(date +%s%N)
	larch_sign key || return 1
	MS=$((($(date +%s%N) - start) / 1000000))
}

works "a first login" timed
works "an honest login" timed
honest=$MS
echo "honest: $honest ms"

NONCE=/v2/quorum/nonce SIGN=/v2/quorum/sign

# costs LIE...
costs() {
	forgive
	lies 1 "$@"
	works "$*" timed
	has_lied 1 || fail "$_what: no lie was told"
	names_only 1
	lies 1
	echo "$*: $MS ms"
	[ -z "$TEST_LONG" ] || [ $((MS - honest)) -lt 1000 ] ||
	    fail "$*: $MS ms, and $honest ms with no lie"
}

for each in other-r0 other-e proof answer pad "hang $NONCE" "hang $SIGN" \
    "drip $NONCE" "drip $SIGN" "refuse $SIGN $BUSY"; do
	costs "$each"
done

# It stays just within the patience, at each step of each quorum that it spoils.
costs answer "delay $NONCE 300" "delay $SIGN 300"
settled
stop_logs 1 2 3
