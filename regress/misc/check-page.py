# SPDX-License-Identifier: ISC
"""check-page.py FOLDER CHECK...: reads pages of "audit --html" in Chromium.

Each CHECK is a function here. It opens pages that the test has left in FOLDER.
"""

import json
import os
import re
import socketserver
import sys
import threading
import time
from pathlib import Path

from browser import Browser

FOLDER = Path(sys.argv[1])
DATA = re.compile(r'(?<=type="application/json">).*?(?=</script>)', re.S)
START, STRIDE = 1893456000, 300  # of made-up records: 2030-01-01, and five minutes
MANY = 100_000
NAMES = "tr.record td.name"


def same(expected, found):
    assert expected == found, f"expected {expected!r}, found {found!r}"


def has(text, *parts):
    for part in parts:
        assert part in text, f"no {part!r} in {text!r}"


def is_quiet(b):
    """The page has asked for nothing but itself, and nothing has gone wrong."""
    b.run("0")
    urls = [event["request"]["url"] for event in b.seen("Network.requestWillBeSent")]
    # Chromium's own date fields draw their icon from a data: URL.
    same([b.url], [url for url in urls if not url.startswith("data:image/svg")])
    same([], b.seen("Runtime.exceptionThrown") + b.seen("Log.entryAdded"))


def visit(b, name, **how):
    b.open(FOLDER / f"{name}.html", **how)
    is_quiet(b)


def shows_its_audit(b, name):
    """Opens a page, and compares its rows with the same audit's JSON."""
    visit(b, name)
    records = [json.loads(line) for line in (FOLDER / f"{name}.json").read_text().splitlines()]
    records = sorted(records, key=lambda r: r["time"])[::-1]
    claims = [r["claimed"]["namespace"] for r in records]
    same([r["time"].replace("T", " ")[:-1] for r in records], b.texts("tr.record button"))
    same([r["name"] or "Unknown key" for r in records], b.texts(NAMES))
    same([r["address"] for r in records], b.texts("td.address"))
    same([f"signature for {c}" if c else "\u2013" for c in claims], b.texts("td.claimed"))
    return records


def choose(b, control, value):
    """Fills in a field, or picks the option that starts with this text."""
    b.run(
        f"""{{
        const control = document.getElementById("{control}"), value = {json.dumps(value)};
        control.value = control.options ?
            [...control.options].find(o => o.text.startsWith(value)).value : value;
        control.dispatchEvent(new Event("input", {{ bubbles: true }}));
        }}"""
    )


def click(b, selector):
    """Clicks in the middle of the first such element, with the mouse."""
    x, y = b.run(
        f"""{{
        const element = document.querySelector({json.dumps(selector)});
        element.scrollIntoView({{ block: "center" }});
        const box = element.getBoundingClientRect();
        [box.x + box.width / 2, box.y + box.height / 2];
        }}"""
    )
    for kind in "mousePressed", "mouseReleased":
        b.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)


def has_focus(b, selector):
    return b.run(f"document.activeElement.matches({json.dumps(selector)})")


def tab_to(b, selector):
    for _ in range(60):
        b.press("Tab")
        if has_focus(b, selector):
            same("solid", b.run("getComputedStyle(document.activeElement).outlineStyle"))
            return
    raise AssertionError(f"Tab does not reach {selector}")


def make_up(name, count):
    """Puts records into the empty page, as no test has the time to sign so many.

    Each has a claim of its own, which is the most work for the page.
    """
    page = (FOLDER / "empty.html").read_text()
    about = json.loads(DATA.search(page)[0])["about"]
    places = {"": 0}

    def place(text):
        return places.setdefault(text, len(places))

    records = []
    for i in range(count):
        address = f"192.0.2.{i % 250}"
        texts = [f"{i % 4:032x}", f"host{i % 200}.example", f"{i % 200:064x}", f"SHA256:{i % 200}"]
        texts += [address, f"user{i}@server", ""]
        copies = [1, 0, place(address), 2, 1, place(address)]
        records.append([START + STRIDE * i, i + 1, 0, *map(place, texts), *copies])
    about.update(texts=list(places), devices=[], owner=True, allDevices=True)
    data = json.dumps({"about": about, "records": records}, separators=(",", ":"))
    (FOLDER / f"{name}.html").write_text(DATA.sub(lambda _: data, page))


def verdicts(b):
    shows_its_audit(b, "empty")
    has(b.text("main"), "Nothing wrong", "There are no records")
    same(2, len(shows_its_audit(b, "narrowed")))
    has(b.text("#scope"), "only the key prod", "only since 20")

    shows_its_audit(b, "alarm")
    has(b.text("main > :first-child.alarm"), "Alarm", "1 record that this device did not send")
    has(b.text("#verdict code"), "ssh-larch revoke --owner")
    has(b.run("document.title"), "Alarm")
    has(b.text("tr.alarm"), "Not sent by this device", "thief")
    has(b.texts(".lane:has(button)")[0], "prod", "1 suspect")
    assert b.run("document.querySelector('path.alarm').getBBox().height") == 1
    choose(b, "search", "no such thing")
    has(b.text("main"), "No record matches", "did not send")
    click(b, "#verdict button")
    same(["signature for thief"], b.texts("td.claimed"))
    visit(b, "checked")
    same("5 records", b.text("#count"))

    shows_its_audit(b, "acknowledged")
    has(b.text("#verdict.good"), "acknowledged 1 suspect record")
    has(b.text("tr.doubt"), "Not sent by this device", "Acknowledged")

    page = (FOLDER / "alarm.html").read_text()
    (FOLDER / "cut.html").write_text(page[: DATA.search(page).end() - 9])
    b.open(FOLDER / "cut.html")
    has(b.text("#verdict.doubt"), "not shown", "audit --check")


def hostile_text(b):
    records = shows_its_audit(b, "clean")
    has(b.text("#verdict.good"), "Nothing wrong", "Checked 4 records")
    has(b.text("#rows"), "</script><script>", "</SCRIPT ><!--", "<img src=x", r"\xe2\x80\xae\xff")
    same({r["name"] for r in records}, set(b.texts(".lane button")))
    same([2, 0, None], b.run("[document.scripts.length, document.images.length, window.hit]"))
    click(b, "tr.record button")
    has(b.text(".details"), *(records[0][k] for k in ("time", "fingerprint", "name_hash")))
    for words, count in ("<IMG", 1), (".*", 0), ("cafe\u0301", 1), (" git-tag  prod", 1):
        choose(b, "search", words)
        same((words, count), (words, len(b.texts(NAMES))))
    is_quiet(b)


def login(b):
    visit(b, "login")
    claimed = json.loads((FOLDER / "login.json").read_text().splitlines()[-1])["claimed"]
    claim = f"{claimed['user']}@{claimed['host']}"
    same(claim, b.texts("td.claimed")[0])
    choose(b, "search", claimed["host_key"])
    same([claim], b.texts("td.claimed"))


def policy(b):
    """Even code that got into the page could not run more, or load anything.

    Run this last, as Chromium may report what it refused only later.
    """
    callers = []
    with socketserver.TCPServer(("127.0.0.1", 0), lambda *call: callers.append(call)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_address[1]}/"
        page = (FOLDER / "clean.html").read_text()
        intruder = f"""<script>window.hit = 1</script><style>h1 {{ display: none }}</style>
            <img src="{url}"><script src="{url}"></script><link rel="stylesheet" href="{url}">"""
        (FOLDER / "intruded.html").write_text(page.replace("<main>", intruder + "<main>"))
        b.open(FOLDER / "intruded.html")
        same("refused", b.run(f"fetch('{url}').catch(() => 'refused')"))
        server.shutdown()
    same(0, len(callers))
    same(None, b.run("window.hit"))
    has(b.text("h1"), "Audit")
    same("TypeError", b.run("try { document.body.innerHTML = '<p>' } catch (e) { e.name }"))


def owner(b):
    records = shows_its_audit(b, "owner")
    has(b.text("#scope"), "All devices")
    has(b.text("#verdict"), "as far as the owner can tell", "not checked for 6 of them")
    same([r["device"][:8] for r in records], b.texts("td.device small"))
    has(b.text("#timeline > :last-child"), "<i>desk", "backup")
    has(b.text("#timeline > :nth-last-child(2)"), "<b>idle", "No records")
    choose(b, "device", "<i>desk")
    same(["backup"], b.texts(NAMES))
    same(["backup"], b.texts(".lane button"))
    click(b, "#clear")
    choose(b, "name", "prod")
    same("3 of 6 records", b.text("#count"))
    click(b, "#clear")
    choose(b, "search", "<i>DESK")
    same(["backup"], b.texts(NAMES))
    (record,) = shows_its_audit(b, "desk")
    has(b.text("#scope"), f"Device {record['device']}")


def keyboard(b):
    visit(b, "alarm")
    b.press("Tab")
    b.press("Enter")
    same("1 of 5 records", b.text("#count"))
    tab_to(b, "tr.record button")
    b.press(" ")
    has(b.text(".details"), "Log 1 says")
    assert has_focus(b, "[aria-expanded=true]")
    b.press("Enter")
    same([], b.texts(".details"))

    b.press("/")
    b.type("git-tag")
    same("0 of 5 records", b.text("#count"))
    b.press("/")
    b.press("Enter")
    same("git-tag/", b.run("document.activeElement.value"))
    tab_to(b, "#clear")
    b.press("Enter")
    same("5 records", b.text("#count"))
    tab_to(b, ".lane button")
    b.press("Enter")
    same(["prod"] * 3, b.texts(NAMES))
    assert has_focus(b, ".lane [aria-pressed=true]")
    b.press("Enter")
    same("5 records", b.text("#count"))
    b.press("/")
    tab_to(b, "#show")
    b.press("ArrowDown")
    same("1 of 5 records", b.text("#count"))
    tab_to(b, ".skip")
    b.press("Enter")
    assert has_focus(b, "#records-title")
    is_quiet(b)


def phone(b):
    for name, width in ("alarm", 320), ("owner", 375), ("owner", 768):
        visit(b, name, width=width, scheme="dark")
        b.run("document.querySelector('tr.record button').click()")
        assert b.run("document.documentElement.scrollWidth") <= width
        cut_off = "[...document.querySelectorAll('td, dd, li')]"
        cut_off += ".filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
        same([], b.run(cut_off))
        has(b.text("td.claimed"), "signature for thief")


def many(b):
    make_up("many", MANY)
    visit(b, "many")
    same("100,000 records", b.text("#count"))
    assert b.run("document.querySelectorAll('*').length") < 3000
    same("user99999@server", b.texts("td.claimed")[0])
    tab_to(b, ".more")
    b.press("Enter")
    same(50 + 3 * 8, len(b.texts(".lane button")))
    assert has_focus(b, ".lane button")
    click(b, "#next")
    same("user99949@server", b.texts("td.claimed")[0])
    click(b, "#order")
    click(b, "#onward")
    same([f"user{i}@server" for i in range(50, 100)], b.texts("td.claimed"))
    click(b, "#previous")
    b.press("Enter")
    same("1\u201350", b.text("#range"))
    choose(b, "search", "user54321@")
    same(["host121.example"], b.texts(NAMES))
    is_quiet(b)


def days(b):
    """Days are the reader's, also the one of 23 hours when the clocks go forward."""
    make_up("days", 100 * 288)
    visit(b, "days", zone="America/New_York")
    has(b.text("#timeline-scale"), "a day")
    click(b, ".track")
    same("288 of 28,800 records", b.text("#count"))
    choose(b, "from", "2030-03-10")
    choose(b, "to", "2030-03-10")
    same("276 of 28,800 records", b.text("#count"))
    same("2030-03-10 23:55:00", b.texts("tr.record button")[0])


def several_logs(b):
    records = shows_its_audit(b, "disputed")
    same(2, len(records))
    has(b.text("#logs"), *(url for r in records for url in r["logs"]))
    choose(b, "show", "Logs disagree")
    same(["Logs disagree"], b.texts("#rows .badge"))
    click(b, "tr.record button")
    has(b.text(".details"), "Log 1 says", "Log 3 says2001-09-09 01:46:40 from 192.0.2.1")
    click(b, "#clear")
    choose(b, "search", "192.0.2.1")
    same("1 of 2 records", b.text("#count"))

    shows_its_audit(b, "incomplete")
    has(b.text("#verdict.doubt"), "audit is incomplete", "could not read all the records")
    has(b.texts("#logs li")[0], "not read in full")

    shows_its_audit(b, "forged")
    has(b.text("#verdict.alarm"), "1 record altered", "audit is incomplete")
    has(b.text("tr.alarm"), "Altered", "No trusted name")


def speed(b):
    """Times each page from the request until its first frame has been drawn."""
    make_up("many", MANY)
    visit(b, "empty")
    for name in "flood", "many":
        start = time.monotonic()
        b.open(FOLDER / f"{name}.html")
        b.run("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        seconds = time.monotonic() - start
        same("100,000 records", b.text("#count"))
        size = (FOLDER / f"{name}.html").stat().st_size
        print(f"{name}: {size / 1e6:.1f} MB, open in {seconds:.2f} s")
        assert seconds < 2 or not os.environ.get("TEST_LONG")


with Browser(FOLDER) as browser:
    for check in sys.argv[2:]:
        try:
            globals()[check](browser)
        except AssertionError:
            browser.screenshot(FOLDER / f"failed-{check}.png")
            raise
