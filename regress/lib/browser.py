# SPDX-License-Identifier: ISC
"""Drives Debian's headless Chromium through its DevTools protocol, over pipes."""

import base64
import fcntl
import json
import os
import subprocess
import tempfile
from pathlib import Path

FLAGS = [
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
KEYS = {"Tab": (9, ""), "Enter": (13, "\r"), " ": (32, " "), "ArrowDown": (40, ""), "/": (191, "/")}


class Browser:
    """One tab. "events" has all that it reported since the page was opened."""

    def __init__(self, scratch):
        self.profile = tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True)
        (commands, ours), (theirs, replies) = os.pipe(), os.pipe()

        def place_pipes():
            high = [fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 10) for fd in (commands, replies)]
            os.dup2(high[0], 3)
            os.dup2(high[1], 4)

        flags = [*FLAGS, f"--user-data-dir={self.profile.name}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        with open(Path(scratch, "chromium.out"), "w") as out:
            self.process = subprocess.Popen(
                ["chromium-headless-shell", *flags],
                env={name: value for name, value in os.environ.items() if name != "LD_PRELOAD"},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=out,
                close_fds=False,
                preexec_fn=place_pipes,
            )
        os.close(commands)
        os.close(replies)
        self.commands, self.replies = open(ours, "wb"), open(theirs, "rb")
        self.unread, self.events, self.number, self.session = b"", [], 0, {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in "Page", "Network", "Runtime", "Log":
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.commands.close()  # Chromium then ends.
        self.replies.read()
        self.process.wait()
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            more = self.replies.read1(1 << 20)
            assert more, "Chromium ended: see chromium.out"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.number += 1
        command = {"id": self.number, "method": method, "params": params, **self.session}
        self.commands.write(json.dumps(command).encode() + b"\0")
        self.commands.flush()
        while (reply := self.receive()).get("id") != self.number:
            pass
        assert "error" not in reply, (method, reply)
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def run(self, script):
        reply = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, (script, reply)
        return reply["result"].get("value")

    def open(self, path, width=1200, scheme="light", zone="UTC"):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=900,
            deviceScaleFactor=1,
            mobile=width < 500,
        )
        self.call(
            "Emulation.setEmulatedMedia",
            features=[{"name": "prefers-color-scheme", "value": scheme}],
        )
        self.call("Emulation.setTimezoneOverride", timezoneId=zone)
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        self.events.clear()
        self.url = Path(path).resolve().as_uri()
        loader = self.call("Page.navigate", url=self.url)["loaderId"]
        while not any(
            event["name"] == "load" and event["loaderId"] == loader
            for event in self.seen("Page.lifecycleEvent")
        ):
            self.receive()

    def texts(self, selector):
        """The text of each element that matches and is displayed."""
        return self.run(
            f"[...document.querySelectorAll({json.dumps(selector)})]"
            ".filter(e => e.checkVisibility()).map(e => e.textContent)"
        )

    def text(self, selector):
        return " ".join(self.texts(selector))

    def press(self, key):
        code, text = KEYS[key]
        for kind in "keyDown", "keyUp":
            self.call(
                "Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code, text=text
            )

    def type(self, text):
        self.call("Input.insertText", text=text)

    def screenshot(self, path):
        reply = self.call("Page.captureScreenshot", captureBeyondViewport=True)
        Path(path).write_bytes(base64.b64decode(reply["data"]))
