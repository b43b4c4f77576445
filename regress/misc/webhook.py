# SPDX-License-Identifier: ISC
"""A webhook on loopback: webhook.py PORT PEM FOLDER.

It answers with the status in FOLDER/status, and appends each body that it
accepts to FOLDER/taken.
"""

import http.server
import pathlib
import ssl
import sys

folder = pathlib.Path(sys.argv[3])


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = int((folder / "status").read_text())
        if self.headers["Content-Type"] != "application/json":
            status = 415
        if status == 204:
            with (folder / "taken").open("ab") as taken:
                taken.write(body + b"\n")
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "0")
        self.end_headers()


context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(sys.argv[2])
server = http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
server.socket = context.wrap_socket(server.socket, server_side=True)
(folder / "ready").touch()
server.serve_forever()
