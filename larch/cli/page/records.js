// SPDX-License-Identifier: ISC
// Reads the JSON that ../page.c wrote, and selects records from it.

/* exported Audit MARK isFinding */
"use strict";

/**
 * @typedef {{id: string, label: string, state: string}} Device
 * @typedef {{number: number, url: string, former: boolean, unread: boolean}}
 *   Log
 *
 * @typedef {object} About
 * @property {number} written
 * @property {boolean} owner whether the recovery code opened the audit
 * @property {boolean} allDevices
 * @property {number} since the audit's --since, or 0
 * @property {string} name its --name, or ""
 * @property {boolean} found whether there are alarms
 * @property {boolean} incomplete
 * @property {string} warnings
 * @property {string} gaps what was not read
 * @property {number} unchecked records of devices that were not at hand
 * @property {Device[]} devices
 * @property {Log[]} logs
 * @property {string[]} texts the first is "", which stands for "not known"
 *
 * @typedef {object} Filter
 * @property {string} search words that must all occur
 * @property {string} device an id, or ""
 * @property {number} name an index into the texts, or -1
 * @property {string} show "suspect", "disputed" or ""
 * @property {number} from
 * @property {number} until the first time that is too late
 */

const MARK = { foreign: 1, altered: 2, nameless: 4, acknowledged: 8 };

// Logs whose times for one login differ by more seconds are said to disagree.
const CLOCK_SKEW = 300;

// In a packed record, the texts are between these positions. Three numbers
// follow for each log that holds it.
const FIRST_TEXT = 3;
const FIRST_COPY = 10;

/** One use of a key. Its texts are indexes, as most of them repeat. */
class Use {
  /** @param {number[]} packed */
  constructor(packed) {
    this.packed = packed;
    this.time = packed[0];
    this.number = packed[1];
    this.marks = packed[2];
    this.device = packed[3];
    this.name = packed[4];
    this.nameHash = packed[5];
    this.key = packed[6];
    this.address = packed[7];
    this.claim = packed[8];
    this.hostKey = packed[9];
  }

  /** What each log says of it. */
  copies() {
    const copies = [];
    for (let i = FIRST_COPY; i < this.packed.length; i += 3) {
      const [log, earlier, address] = this.packed.slice(i, i + 3);
      copies.push({ log, time: this.time - earlier, address });
    }
    return copies;
  }

  isDisputed() {
    return this.copies().some(copy =>
      this.time - copy.time > CLOCK_SKEW || copy.address !== this.address);
  }

  /** @param {boolean[]} matching says for each text whether it counts */
  mentions(matching) {
    for (let i = FIRST_TEXT; i < FIRST_COPY; i++) {
      if (matching[this.packed[i]])
        return true;
    }
    for (let i = FIRST_COPY + 2; i < this.packed.length; i += 3) {
      if (matching[this.packed[i]])
        return true;
    }
    return false;
  }
}

/**
 * Is it suspect, and not acknowledged?
 * @param {Use} use
 */
function isFinding(use) {
  return use.marks !== 0 && !(use.marks & MARK.acknowledged);
}

/** @param {string} text */
function fold(text) {
  return text.normalize("NFKC").toLowerCase();
}

class Audit {
  /** @param {string} json */
  constructor(json) {
    /** @type {{about: About, records: number[][]}} */
    const { about, records } = JSON.parse(json);
    this.about = about;
    this.texts = about.texts;
    // A log's clock may have gone back, so its order need not be that of time.
    this.uses = records.map(packed => new Use(packed))
      .sort((a, b) => a.time - b.time);
    this.devices = new Map(about.devices.map(device => [device.id, device]));
    for (const id of this.distinct("device").map(i => this.texts[i])) {
      if (!this.devices.has(id))
        this.devices.set(id, { id, label: "", state: "" });
    }
    /** @type {string[] | undefined} */
    this.folded = undefined;
  }

  /** @param {"device" | "name" | "address"} field */
  distinct(field) {
    return [...new Set(this.uses.map(use => use[field]))];
  }

  /**
   * A thief can choose any label, so show the id beside it.
   * @param {string} id
   */
  labelOf(id) {
    const device = this.devices.get(id);
    return (device && device.label) ||
      (this.about.owner ? "Device" : "This device");
  }

  /**
   * Says for each text whether it has the word. A device's label counts as
   * part of its id.
   * @param {string} word
   */
  matching(word) {
    this.folded = this.folded || this.texts.map(text => {
      const device = this.devices.get(text);
      return fold(device ? `${text} ${device.label}` : text);
    });
    return this.folded.map(text => text.includes(word));
  }

  /**
   * @param {Filter} filter
   * @returns {Use[]} the oldest first
   */
  select(filter) {
    const words = fold(filter.search).split(/\s+/).filter(word => word)
      .map(word => this.matching(word));
    return this.uses.filter(use =>
      use.time >= filter.from && use.time < filter.until &&
      (filter.name === -1 || use.name === filter.name) &&
      (!filter.device || this.texts[use.device] === filter.device) &&
      (filter.show !== "suspect" || use.marks !== 0) &&
      (filter.show !== "disputed" || use.isDisputed()) &&
      words.every(word => use.mentions(word)));
  }
}
