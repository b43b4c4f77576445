// SPDX-License-Identifier: ISC
// Lists the selected records a page at a time, so that their number does not
// slow the browser down. Each opens to show all that is known of it.

/* global MARK byId make isolated badge figure dateTimeOf isFinding */
/* exported RecordTable */
"use strict";

const PAGE_ROWS = 50;

/** @type {[number, string][]} */
const MARK_WORDS = [
  [MARK.foreign, "Not sent by this device"],
  [MARK.altered, "Altered, or false note"],
  [MARK.nameless, "No trusted name"],
  [MARK.acknowledged, "Acknowledged"],
];

/** @param {Use} use */
function toneOf(use) {
  if (isFinding(use))
    return "alarm";
  return use.marks !== 0 ? "doubt" : "";
}

/**
 * They stand in the time's cell, where no thief's text can imitate them.
 * @param {Use} use
 */
function badgesOf(use) {
  const badges = MARK_WORDS.filter(([mark]) => use.marks & mark)
    .map(([, words]) => badge(toneOf(use), words));
  if (use.isDisputed())
    badges.push(badge("doubt", "Logs disagree"));
  return make("div", "", ...badges);
}

/**
 * @param {string} heading for narrow screens, which show no row of headings
 * @param {(Node | string)[]} content
 */
function cell(heading, ...content) {
  const td = make("td", heading.toLowerCase(), make("span", "", ...content));
  td.dataset.heading = heading;
  return td;
}

class RecordTable {
  /** @param {Audit} audit */
  constructor(audit) {
    this.audit = audit;
    /** @type {Use[]} */
    this.uses = [];
    this.start = 0;
    this.newestFirst = true;
    this.oneDevice = audit.devices.size === 1;
    byId("table", HTMLElement).classList.toggle("one-device", this.oneDevice);

    /** @type {[string, () => void][]} */
    const buttons = [
      ["previous", () => this.turn(-PAGE_ROWS)],
      ["next", () => this.turn(PAGE_ROWS)],
      ["onward", () => {
        this.turn(PAGE_ROWS);
        this.focus();
      }],
      ["order", () => {
        this.newestFirst = !this.newestFirst;
        this.show(this.uses);
      }],
    ];
    for (const [id, action] of buttons)
      byId(id, HTMLElement).addEventListener("click", action);
  }

  focus() {
    byId("records-title", HTMLElement).focus();
  }

  /** @param {number} rows */
  turn(rows) {
    if (this.start + rows < 0 || this.start + rows >= this.uses.length)
      return;
    this.start += rows;
    this.draw();
  }

  /** @param {Use} use */
  details(use) {
    const { texts } = this.audit;
    const facts = [
      ["Time in UTC", new Date(use.time * 1000).toISOString()
        .replace(".000", "")],
      ["Device", texts[use.device]],
      ["Its record number", use.number ? figure(use.number) : ""],
      ["Key", texts[use.key]],
      ["Hash of the name", texts[use.nameHash]],
      ["Host key (claimed)", texts[use.hostKey]],
      ...use.copies().map(copy => [`Log ${copy.log} says`,
        `${dateTimeOf(copy.time)} from ${texts[copy.address]}`]),
    ];
    const list = make("dl", "");
    for (const [term, value] of facts.filter(fact => fact[1]))
      list.append(make("dt", "", term), make("dd", "", value));
    const td = make("td", "", list);
    td.colSpan = this.oneDevice ? 4 : 5;
    return make("tr", `details ${toneOf(use)}`, td);
  }

  /** @param {Use} use */
  row(use) {
    const { texts } = this.audit;
    const id = texts[use.device];
    const opener = make("button", "plain", dateTimeOf(use.time));
    const row = make("tr", `record ${toneOf(use)}`,
      make("td", "", opener, badgesOf(use)),
      cell("Name", use.name ? isolated(texts[use.name]) :
        make("i", "", "Unknown key")),
      cell("Device", isolated(this.audit.labelOf(id)), " ",
        make("small", "", id.slice(0, 8))),
      cell("Address", texts[use.address]),
      cell("Claimed", isolated(texts[use.claim] || "\u2013")));

    /** @type {HTMLElement | undefined} */
    let details;
    opener.setAttribute("aria-expanded", "false");
    opener.addEventListener("click", () => {
      details = details || this.details(use);
      if (details.isConnected)
        details.remove();
      else
        row.after(details);
      opener.setAttribute("aria-expanded", String(details.isConnected));
    });
    return row;
  }

  draw() {
    const { uses, start } = this;
    const end = Math.min(start + PAGE_ROWS, uses.length);
    const shown = this.newestFirst ?
      uses.slice(uses.length - end, uses.length - start).reverse() :
      uses.slice(start, end);
    const none = byId("no-rows", HTMLElement);

    byId("rows", HTMLElement).replaceChildren(
      ...shown.map(use => this.row(use)));
    none.hidden = uses.length !== 0;
    none.textContent = this.audit.uses.length ?
      "No record matches. Clear the filters to see them all." :
      "There are no records.";
    byId("range", HTMLElement).textContent = uses.length ?
      `${figure(start + 1)}\u2013${figure(end)}` : "0";
    byId("order", HTMLElement).textContent =
      `Show ${this.newestFirst ? "oldest" : "newest"} first`;
    // A button that is really disabled would lose the keyboard's focus.
    byId("previous", HTMLElement).setAttribute("aria-disabled",
      String(start === 0));
    byId("next", HTMLElement).setAttribute("aria-disabled",
      String(end === uses.length));
    byId("onward", HTMLElement).hidden = end === uses.length;
  }

  /** @param {Use[]} uses the oldest first */
  show(uses) {
    this.uses = uses;
    this.start = 0;
    this.draw();
  }
}
