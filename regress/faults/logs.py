# SPDX-License-Identifier: ISC
"""Real larchd processes, each behind a relay on loopback that has its TLS key.

The relay makes a fault strike at a chosen request, and shows each exchange to
a witness. It changes no byte.
"""

import contextlib
import http.client
import http.server
import os
import shutil
import ssl
import subprocess
import threading
import time

BROKEN = (OSError, http.client.HTTPException)
HEAD = "Larch-Head"

# A client repeats a request that got no reply until its time is up. So a log that
# is away comes back once one command has tried this many connections.
BRIEF, LONG = 2, 10


class Failure(Exception):
    pass


def must(*command):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode != 0:
        raise Failure(f"{' '.join(map(str, command))}: {done.stdout}{done.stderr}")
    return done.stdout.strip()


def wait_for(condition, what):
    deadline = time.monotonic() + 240
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"waited in vain for {what}")
        time.sleep(0.02)


class Log:
    def __init__(self, number, folder, port, database, witness):
        self.number, self.port, self.database = number, port, database
        self.state = folder / f"log{number}"
        self.witness = witness
        self.process = None
        self.is_cut = False
        self.knocks = LONG
        self.fault = None
        self.crash_client = None
        self.delayed = []  # requests that the network delivers when it heals
        self.backups = []
        self.records = set()  # the logins that it must have a record of
        self.restores = 0
        self.lock = threading.RLock()
        self.relay = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Relay)
        self.relay.log = self
        self.url = f"https://127.0.0.1:{self.relay.server_port}"
        self.start()
        threading.Thread(target=self.relay.serve_forever, daemon=True).start()

    def larchd(self, *words):
        database = ["--database", self.database] if self.database else []
        return ["larchd", *words, "--state", self.state, *database]

    def operator(self, *words):
        return must(*self.larchd(*words))

    def invitation(self):
        return self.operator("invite", "--url", self.url)

    def connect(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.load_verify_locations(self.state / "tls.pem")
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=context)

    def is_up(self):
        if self.process.poll() is not None:
            raise Failure(f"log {self.number} has exited; see {self.state}.out")
        with contextlib.suppress(*BROKEN), contextlib.closing(self.connect()) as c:
            c.request("GET", "/healthz")
            return c.getresponse().status == 200
        return False

    def start(self):
        # No real user asks as often as this test does.
        rates = [w for r in ("request", "login", "setup") for w in (f"--{r}-rate", "100000")]
        with open(f"{self.state}.out", "a") as out:
            self.process = subprocess.Popen(
                self.larchd("serve", "--listen", f"127.0.0.1:{self.port}", *rates),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=out,
            )
        wait_for(self.is_up, f"log {self.number} to start")
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(self.state / "tls.pem")

    def sql(self, statement):
        return must(f"{os.environ['PG_BIN']}/psql", "-XqAt", "-d", self.database, "-c", statement)

    def has_no_sessions(self):
        return "1" == self.sql(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
            "AND backend_type = 'client backend'"
        )

    def kill(self):
        with self.lock:
            process, self.process = self.process, None
            if process is None:
                return
            if process.poll() is not None:
                raise Failure(f"log {self.number} has exited; see {self.state}.out")
            process.kill()
            process.wait()
            if self.database:
                wait_for(self.has_no_sessions, "PostgreSQL to notice")

    def is_away(self):
        return self.is_cut or self.process is None

    def knock(self):
        self.knocks -= 1
        if self.knocks <= 0:
            self.heal()

    def heal(self):
        with self.lock:
            self.knocks = LONG
            self.is_cut = False
            if self.process is None:
                self.start()
            while self.delayed:
                self.ask(*self.delayed.pop())

    def back_up(self):
        path = f"{self.state}.backup{len(self.backups)}"
        records = set(self.records)
        self.operator("backup", path)
        self.backups.append((path, records))

    def wipe(self):
        for path in self.state.iterdir():
            if path.name != "log.key":
                (shutil.rmtree if path.is_dir() else os.remove)(path)
        if self.database:
            self.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")

    def restore(self, age, total_loss):
        path, records = self.backups[max(0, len(self.backups) - 1 - age)]
        self.kill()
        if total_loss:
            self.wipe()
        self.operator("restore", path, *["--force"] * (not total_loss))
        self.restores += 1
        self.records &= records
        self.start()

    def strike(self, fault):
        with self.lock:
            self.fault = None
            self.knocks = BRIEF if fault.is_brief() else LONG
            if fault.kind == "kill":
                self.kill()
            elif fault.kind == "cut":
                self.is_cut = True
            elif fault.kind == "crash":
                self.crash_client()
            else:
                self.restore(fault.age, fault.kind == "lose")

    def arm(self, fault, crash_client):
        with self.lock:
            self.fault, self.countdown, self.crash_client = fault, fault.nth, crash_client

    def disarm(self):
        """A fault whose request never came strikes now. Returns whether it came."""
        with self.lock:
            if (fault := self.fault) is not None:
                self.strike(fault)
            return fault is None

    def due(self, path):
        if self.fault is None or self.fault.route not in path:
            return None
        self.countdown -= 1
        return self.fault if self.countdown == 0 else None

    def ask(self, path, body):
        """Sends a request again, past the relay, and returns the HTTP status."""
        with contextlib.closing(self.connect()) as c:
            c.request("POST", path, body, {"Content-Type": "application/octet-stream"})
            reply = c.getresponse()
            reply.read()
        if reply.status == 200:
            self.witness.saw(self, None, path, body)
        return reply.status


class Relay(http.server.BaseHTTPRequestHandler):
    """One connection. Nonces and runs belong to it, so it has its own to the log."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, request, address, server):
        self.log = server.log
        self.login = self.log.witness.login
        try:
            with self.log.lock:
                if self.log.is_away():
                    self.log.knock()
                    return
                tls, self.back = self.log.tls, self.log.connect()
            with contextlib.closing(self.back), tls.wrap_socket(request, True) as front:
                self.back.connect()
                super().__init__(front, address, server)
        except BROKEN:
            pass
        except Exception as e:
            self.log.witness.failures.append(repr(e))

    def log_message(self, *_):
        pass

    def exchange(self, body, moment, fault):
        log, restores = self.log, self.log.restores
        if moment == "late":
            log.delayed.append((self.path, body))
        if moment in ("before", "late"):
            log.strike(fault)
        if moment == "late" or log.is_cut:
            raise ConnectionError
        headers = {h: self.headers[h] for h in ("Content-Type", HEAD) if h in self.headers}
        self.back.request("POST", self.path, body, headers)
        if moment == "during":
            log.strike(fault)
        reply = self.back.getresponse()
        answer = reply.read()
        with log.lock:
            if reply.status == 200:
                log.witness.saw(log, self.login, self.path, body, log.restores == restores)
        if moment == "after":
            log.strike(fault)
        if log.is_cut:
            raise ConnectionError
        return reply, answer

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(length)) != length:
            raise ConnectionError
        with contextlib.ExitStack() as held:
            # The step does not end while its fault is striking.
            held.enter_context(self.log.lock)
            if (fault := self.log.due(self.path)) is None:
                held.close()
            reply, answer = self.exchange(body, fault and fault.moment, fault)
        self.send_response(reply.status)
        for name in ("Content-Type", HEAD):
            if name in reply.headers:
                self.send_header(name, reply.headers[name])
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)
