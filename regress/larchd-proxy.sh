# SPDX-License-Identifier: ISC
# Behind HAProxy, larchd takes the client's address from the PROXY protocol.

tid="larchd behind a balancer"
. "$SRC/lib/larchd.sh"

HAPROXY=$(PATH=$PATH:/usr/sbin command -v haproxy) ||
    skip "haproxy is not installed"
BALANCER=127.0.0.2
FRONT=$((PORT + 2))

fails "a bad list" operator serve --listen "127.0.0.1:$LOG_PORT" \
    --proxy-protocol-from balancer.example.org
said "--proxy-protocol-from takes a list"

# start_haproxy SED-SCRIPT: the guide's configuration, with our addresses.
start_haproxy() {
	{
		printf 'global\n maxconn 50\n nbthread 1\n'
		sed -n '/^    listen larchd/,/^$/p' "$TOP/docs/larchd.md" |
		    sed -e "s/bind :8443/bind 127.0.0.1:$FRONT/" \
		    -e "s/10.0.0.11:8443/127.0.0.1:$LOG_PORT source $BALANCER/" \
		    -e "$1"
	} >"$OBJ/haproxy.cfg"
	"$HAPROXY" -db -f "$OBJ/haproxy.cfg" >>"$OBJ/haproxy.out" 2>&1 &
	HAPROXY_PID=$!
	eventually answers $FRONT || fatal "HAProxy: $(cat "$OBJ/haproxy.out")"
}

stop_haproxy() {
	kill "$HAPROXY_PID"
	wait "$HAPROXY_PID" 2>/dev/null
}

# metrics_as ADDRESS: through the balancer.
metrics_as() {
	curl -fksS --noproxy '*' --interface "$1" \
	    "https://127.0.0.1:$FRONT/metrics"
}

LOG_URL=https://127.0.0.1:$FRONT
start_log --proxy-protocol-from "$BALANCER/32,2001:db8::/32"
start_haproxy ''
larch_enroll 5
new_key key
signs "by version 2" key
works "/metrics for its own address" metrics_as 127.0.0.1
fails "and for the balancer's other clients" metrics_as 127.0.0.7
stop_haproxy
start_haproxy s/send-proxy-v2/send-proxy/
signs "by version 1" key
same "the records' addresses" "127.0.0.1 127.0.0.1" "$(audited address)"
stop_haproxy
! has_logged "no valid PROXY header" || fail "a health check was refused"
stop_log

start_log --proxy-protocol-from $BALANCER --max-connections 8 --timeout 600
works "headers by hand" python3 "$SRC/misc/proxy-headers.py" "$LOG_PORT" \
    "$LOG_DIR.out" $BALANCER 127.0.0.3
has_logged "$BALANCER is in --proxy-protocol-from, but sent no valid" ||
    fail "a bad header was not reported"
stop_log || fail "larchd exited with $?"

start_log --proxy-protocol-from $BALANCER --timeout 1
works "a header that never ends" python3 -c 'if True:
    import socket, sys
    s = socket.create_connection(("127.0.0.1", sys.argv[1]), 60, (sys.argv[2], 0))
    s.sendall(b"PROXY TCP4")
    assert s.recv(1) == b""' "$LOG_PORT" $BALANCER
stop_log

# Without the option nobody is trusted, and records name the balancer.
start_log
start_haproxy 's/send-proxy-v2//'
signs "with no header" key
same "the addresses" "127.0.0.1 127.0.0.1 $BALANCER" "$(audited address)"
stop_haproxy
fails "a header" get /healthz --haproxy-protocol --interface $BALANCER
stop_log
