# SPDX-License-Identifier: ISC
"""A dishonest or unreliable log: stands before larchd, with its TLS key.

    lying-log.py PORT LARCHD-PORT TLS-PEM FOLDER

FOLDER/fault says what to do to one route, as "PATH FAULT [NUMBER]":

    flip N      change the reply's byte N, counted from the end if negative
    flip-once N the same, for the next reply only
    refuse N    pass the request on, but report error N
    shorten N   take the last N-byte element off the reply's array
    lose        pass the request on, then hang up; once
    stall       pass the request on, create FOLDER/held and never answer
    swallow     the same, but do not pass the request on
    pause       create FOLDER/held, and go on when the fault is changed
    throttle N  take as long as a link of N bytes a second would

On the routes for documents, lose, stall and swallow may take a NUMBER, and then
wait for an offer of a document of that type. Those routes also take the lies
that forgery.py lists. The lies of live_lies.py span several routes.

FOLDER/requests gets a line for each request, with its path, size, hash and
the first four bytes of its body. FOLDER/traffic gets every body, both ways.
"""

import hashlib
import http.client
import http.server
import pathlib
import ssl
import struct
import sys
import threading
import time

import forgery
import live_lies

port, log_port, pem, folder = sys.argv[1:]
folder = pathlib.Path(folder)
ENVELOPE = 96
forger = forgery.Forger(pathlib.Path(pem).with_name("log.key"))
live_liar = live_lies.Liar(folder)


def append(name, data):
    with open(folder / name, "ab") as f:
        f.write(data)


def connect():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.load_verify_locations(pem)
    return http.client.HTTPSConnection("127.0.0.1", int(log_port), context=context)


def ask_log(path, body, kept=None):
    log = kept or connect()
    log.request("POST", path, body, {"Content-Type": "application/octet-stream"})
    reply = log.getresponse()
    status, body = reply.status, bytearray(reply.read())
    if not kept:
        log.close()
    return status, body


def fault_for(path):
    words = (folder / "fault").read_text().split()
    if words[:1] != [path]:
        return None, 0
    return words[1], int(words[2]) if words[2:] else 0


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    live = None

    def pass_on(self, request):
        """A nonce or a run belongs to its connection, so that one is kept."""
        if not any(part in self.path for part in ("/nonce", "/live/sign", "/quorum/", "/run/")):
            return ask_log(self.path, request)
        self.live = self.live or connect()
        return ask_log(self.path, request, self.live)

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.reply(200, b"")

    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"]))
        digest = hashlib.sha256(request).hexdigest()
        start = request[ENVELOPE : ENVELOPE + 4].hex()
        path = self.path + ("+expect" if "Expect" in self.headers else "")
        append("requests", f"{path} {len(request)} {digest} {start}\n".encode())
        fault, n = fault_for(self.path)
        if fault == "pause":
            append("held", b"")
            while fault_for(self.path)[0] == "pause":
                time.sleep(0.05)
        elif fault == "throttle":
            for _ in range(10 * len(request) // n):
                if fault_for(self.path)[0] == "throttle":
                    time.sleep(0.1)
        elif fault in ("lose", "stall", "swallow") and n and not forgery.offers(request, n):
            fault = None
        if fault in forgery.LIES:
            status, body = forger.answer(fault, request, lambda: self.pass_on(request))
        elif lie := fault_for("live")[0]:
            status, body = live_liar.answer(lie, self.path, request, lambda: self.pass_on(request))
        else:
            status, body = (0, b"") if fault == "swallow" else self.pass_on(request)
        append("traffic", request + body)
        if fault in ("stall", "swallow"):
            append("held", b"")
            threading.Event().wait()
        if fault in ("lose", "flip-once"):
            (folder / "fault").write_text("")
        if fault == "lose":
            self.close_connection = True
            return
        if fault in ("flip", "flip-once"):
            body[n] ^= 1
        elif fault == "refuse":
            status, body = 409, struct.pack(">II", n, 4) + b"\x1b[2J"
        elif fault == "shorten" and len(body) > n:
            body[4:8] = struct.pack(">I", struct.unpack(">I", body[4:8])[0] - 1)
            del body[-n:]
        self.reply(status, body)


server = http.server.ThreadingHTTPServer(("127.0.0.1", int(port)), Handler)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain(pem)
server.socket = tls.wrap_socket(server.socket, server_side=True)
server.serve_forever()
