# SPDX-License-Identifier: ISC
"""Sends PROXY headers to larchd, and checks whom it takes the client for.

    proxy-headers.py PORT LOG-OUTPUT BALANCER STRANGER

larchd must trust the address BALANCER, and have room for eight connections.
"""

import socket
import ssl
import struct
import sys
import time

PORT, OUTPUT, BALANCER, STRANGER = int(sys.argv[1]), *sys.argv[2:]
TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
TLS.check_hostname = False
TLS.verify_mode = ssl.CERT_NONE


def v1(client, protocol="TCP4", rest="192.0.2.1 50000 443"):
    return f"PROXY {protocol} {client} {rest}\r\n".encode()


def v2(body, command=0x21, protocol=0x11):
    return (b"\r\n\r\n\0\r\nQUIT\n" +
            struct.pack(">BBH", command, protocol, len(body)) + body)


def connect(source=BALANCER):
    s = socket.create_connection(("127.0.0.1", PORT), 60, (source, 0))
    s.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return s


def opened(header, source=BALANCER, drip=False):
    """Unless it drips, the header shares a packet with the start of TLS."""
    s = connect(source)
    if drip:
        for byte in header:
            s.sendall(bytes([byte]))
            time.sleep(0.002)
    else:
        s.sendall(header, socket.MSG_MORE)
    return TLS.wrap_socket(s)


def client_of(s):
    """larchd writes a request's line before it replies."""
    s.sendall(b"POST /none HTTP/1.1\r\nContent-Length: 0\r\n\r\n")
    assert s.recv(4096).startswith(b"HTTP/1.1 404")
    with open(OUTPUT) as f:
        return f.read().rsplit("from=", 1)[1].split()[0]


def refused(header, source=BALANCER):
    try:
        opened(header, source).close()
    except (ssl.SSLError, ConnectionError):
        return True
    return False


FOUR = socket.inet_aton("192.0.2.7") + bytes(8)
SIX = socket.inet_pton(socket.AF_INET6, "2001:db8::7") + bytes(20)

for header, expected in [
    (v1("192.0.2.7"), "192.0.2.7"),
    (v1("2001:db8::7", "TCP6", "::1 1 2"), "2001:db8::7"),
    (v1("::ffff:192.0.2.8", "TCP6", "::1 1 2"), "192.0.2.8"),
    (v1("192.0.2.7", "UNKNOWN"), BALANCER),
    (v2(FOUR), "192.0.2.7"),
    (v2(SIX, protocol=0x21), "2001:db8::7"),
    (v2(FOUR.ljust(2048 - 16, b"\4")), "192.0.2.7"),
    (v2(FOUR, command=0x20), BALANCER),
    (v2(b"", protocol=0), BALANCER),
]:
    for drip in False, len(header) < 60:
        with opened(header, drip=drip) as s:
            assert client_of(s) == expected, header

for header in [
    b"",
    v1("192.0.2.7") * 2,
    v1("192.0.2.256"),
    v1("::1"),
    v1("192.0.2.7", "UDP4"),
    v1("192.0.2.7", rest="192.0.2.1 50000"),
    v1("192.0.2.7", rest="192.0.2.1 65536 443"),
    v1("192.0.2.7", rest="192.0.2.1 1 2 3"),
    v1("192.0.2.7").replace(b"\r", b""),
    v1("192.0.2.7").replace(b"\r", b"\0\r"),
    v1("x" * 100, "UNKNOWN"),
    v2(FOUR, command=0x11),
    v2(FOUR, command=0x22),
    v2(FOUR, protocol=0x41),
    v2(FOUR[:-1]),
    v2(FOUR, protocol=0x21),
    v2(FOUR.ljust(2049 - 16, b"\4")),
]:
    assert refused(header), header

assert refused(v1("192.0.2.7"), STRANGER) and refused(v2(FOUR), STRANGER)
with opened(b"", STRANGER) as s:
    assert client_of(s) == STRANGER

# Neither a greedy client nor unfinished headers displace another client.
with opened(v1("192.0.2.7")) as patient:
    crowd = [opened(v1("192.0.2.9")) for _ in range(12)]
    for _ in range(12):
        crowd.append(connect())
        crowd[-1].sendall(b"PROXY TCP4")
    with opened(v1("192.0.2.10")) as s:
        assert client_of(s) == "192.0.2.10"
    assert client_of(patient) == "192.0.2.7"
