// SPDX-License-Identifier: ISC
// Draws the selected records over time: a lane of bars for each device and key
// name. Suspect records have bars of full height, so that one alone stands out.

/* global DAY byId make isolated badge figure counted dateOf dateTimeOf */
/* global isFinding */
/* exported Timeline */
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const MOST_BARS = 120;
const FEWEST_BARS = 24;
const AXIS_LABELS = 5;
// A device shows this many lanes at first, and so many more when asked.
const FIRST_LANES = 8;
const MORE_LANES = 100;

/** @type {[number, string][]} */
const STEPS = [
  [60, "a minute"], [600, "10 minutes"], [3600, "an hour"],
  [6 * 3600, "6 hours"], [DAY, "a day"], [2 * DAY, "2 days"],
  [7 * DAY, "a week"], [30 * DAY, "30 days"],
];

/**
 * @typedef {{name: number, uses: Use[], suspects: number, findings: number}}
 *   Lane
 * @typedef {object} TimelineActions
 * @property {(device: string, name: number) => void} pickLane
 * @property {(from: number, through: number) => void} pickDays
 */

/**
 * Seconds since 1970 by the reader's clock, so that bars start at midnight.
 * @param {number} time
 */
function wallClock(time) {
  return time - new Date(time * 1000).getTimezoneOffset() * 60;
}

/** Divides a span of time into bars. */
class Scale {
  /**
   * @param {number} first
   * @param {number} last
   */
  constructor(first, last) {
    const days = Math.ceil((last - first) / DAY / MOST_BARS);
    const [step, words] =
      STEPS.find(([seconds]) => last - first < seconds * MOST_BARS) ||
      [days * DAY, counted(days, "day")];
    this.step = step;
    this.words = words;
    // Shorter bars keep one offset, or an hour would vanish or come twice.
    const offset = wallClock(last) - last;
    /** @type {(time: number) => number} */
    this.clock = this.step < DAY ? time => time + offset : wallClock;
    const end = Math.floor(this.clock(last) / this.step) + 1;
    this.first = Math.min(Math.floor(this.clock(first) / this.step),
      end - FEWEST_BARS);
    this.bars = end - this.first;
  }

  /** @param {number} time */
  barOf(time) {
    return Math.floor(this.clock(time) / this.step) - this.first;
  }

  /** @param {number} bar */
  startOf(bar) {
    const wall = (this.first + bar) * this.step;
    const near = wall - (this.clock(wall) - wall);
    return wall - (this.clock(near) - near);
  }

  /** @param {number} bar */
  label(bar) {
    const time = this.startOf(bar);
    return this.step < DAY ? dateTimeOf(time).slice(5, -3) : dateOf(time);
  }
}

/**
 * @param {Use[]} uses
 * @param {string[]} texts
 * @returns {Map<string, Lane[]>} for each device, suspect and busy lanes first
 */
function lanesOf(uses, texts) {
  /** @type {Map<number, Map<number, Lane>>} */
  const devices = new Map();
  for (const use of uses) {
    let lanes = devices.get(use.device);
    if (!lanes)
      devices.set(use.device, lanes = new Map());
    let lane = lanes.get(use.name);
    if (!lane) {
      lane = { name: use.name, uses: [], suspects: 0, findings: 0 };
      lanes.set(use.name, lane);
    }
    lane.uses.push(use);
    lane.suspects += Number(use.marks !== 0);
    lane.findings += Number(isFinding(use));
  }
  return new Map([...devices].map(([device, lanes]) => [texts[device],
    [...lanes.values()].sort((a, b) => b.findings - a.findings ||
      b.suspects - a.suspects || b.uses.length - a.uses.length)]));
}

/** @param {{tone: string, height: number}[]} bars with heights up to 1 */
function drawBars(bars) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", `0 0 ${bars.length} 1`);
  svg.setAttribute("preserveAspectRatio", "none");
  for (const tone of ["usual", "doubt", "alarm"]) {
    const path = svg.appendChild(document.createElementNS(SVG, "path"));
    path.setAttribute("class", tone);
    path.setAttribute("d", bars.map((bar, x) =>
      bar.height && bar.tone === tone ?
        `M${x + 0.1} 1v${-bar.height.toFixed(2)}h0.8V1z` : "").join(""));
  }
  return svg;
}

class Timeline {
  /**
   * @param {Audit} audit
   * @param {TimelineActions} actions
   */
  constructor(audit, actions) {
    this.audit = audit;
    this.actions = actions;
    this.scale = new Scale(0, 0);
    this.pickedName = -1;
  }

  /** @param {Use[]} uses of one lane */
  track(uses) {
    const { scale } = this;
    const counts = new Array(scale.bars).fill(0);
    const tones = new Array(scale.bars).fill("usual");
    for (const use of uses) {
      const bar = scale.barOf(use.time);
      counts[bar]++;
      if (use.marks !== 0 && tones[bar] !== "alarm")
        tones[bar] = isFinding(use) ? "alarm" : "doubt";
    }
    const most = Math.max(...counts);
    const track = make("div", "track", drawBars(counts.map((n, bar) => ({
      tone: tones[bar],
      height: tones[bar] !== "usual" ? 1 : n && 0.1 + 0.6 * n / most,
    }))));
    track.setAttribute("role", "img");
    track.setAttribute("aria-label", `${counted(uses.length, "record")} from ` +
      `${dateOf(uses[0].time)} through ${dateOf(uses[uses.length - 1].time)}`);

    /** @param {MouseEvent} event */
    const barAt = event => {
      const box = track.getBoundingClientRect();
      const bar = (event.clientX - box.left) / box.width * scale.bars;
      return Math.max(0, Math.min(scale.bars - 1, Math.floor(bar)));
    };
    track.addEventListener("mousemove", event => {
      const bar = barAt(event);
      track.title = `${scale.label(bar)}: ${counted(counts[bar], "record")}`;
    });
    track.addEventListener("click", event => {
      const bar = barAt(event);
      this.actions.pickDays(scale.startOf(bar), scale.startOf(bar + 1) - 1);
    });
    return track;
  }

  /**
   * @param {string} device
   * @param {Lane} lane
   */
  lane(device, { name, uses, suspects, findings }) {
    const text = this.audit.texts[name];
    const button = make("button", "plain",
      name ? isolated(text) : make("i", "", "Unknown key"));
    button.id = `lane-${device}-${name}`;
    button.title = text;
    button.setAttribute("aria-pressed", String(name === this.pickedName));
    button.addEventListener("click", () => this.actions.pickLane(device, name));
    const total = make("span", "total", figure(uses.length));
    if (suspects) {
      total.prepend(badge(findings ? "alarm" : "doubt",
        `${figure(suspects)} suspect`), " ");
    }
    return make("div", "lane", button, this.track(uses), total);
  }

  /**
   * Appends some of the lanes, and a button for the rest.
   * @param {HTMLElement} group
   * @param {string} device
   * @param {Lane[]} lanes
   * @param {number} limit
   */
  appendLanes(group, device, lanes, limit) {
    const shown = lanes.slice(0, limit).map(lane => this.lane(device, lane));
    const rest = lanes.slice(limit);
    group.append(...shown);
    if (rest.length) {
      const more = make("button", "more", counted(rest.length, "more name"));
      more.addEventListener("click", () => {
        more.remove();
        const [first] = this.appendLanes(group, device, rest, MORE_LANES);
        first.getElementsByTagName("button")[0].focus();
      });
      group.append(more);
    }
    return shown;
  }

  /**
   * @param {Device} device
   * @param {Lane[]} lanes
   */
  group({ id, state }, lanes) {
    const group = make("div", "", make("h3", "",
      isolated(this.audit.labelOf(id)), " ", make("small", "", id.slice(0, 8)),
      " ", state && state !== "active" ? badge("", state) : ""));
    if (!lanes.length)
      group.append(make("p", "quiet", "No records."));
    this.appendLanes(group, id, lanes, FIRST_LANES);
    return group;
  }

  axis() {
    const labels = Array.from({ length: AXIS_LABELS }, (_, i) => make("small",
      "", this.scale.label(Math.round(i * (this.scale.bars - 1) /
        (AXIS_LABELS - 1)))));
    return make("div", "lane", make("div", "axis", ...labels));
  }

  /**
   * @param {Use[]} uses the oldest first
   * @param {Filter} filter that selected them
   */
  show(uses, filter) {
    const timeline = byId("timeline", HTMLElement);
    const caption = byId("timeline-scale", HTMLElement);
    const lanes = lanesOf(uses, this.audit.texts);
    const unfiltered = uses.length === this.audit.uses.length;

    timeline.replaceChildren();
    caption.textContent = "No records.";
    if (!uses.length)
      return;
    this.pickedName = filter.name;
    this.scale = new Scale(uses[0].time, uses[uses.length - 1].time);
    caption.textContent = `Each bar is ${this.scale.words}. ` +
      "Choose a name or a bar to see its records.";
    timeline.append(this.axis());
    for (const device of this.audit.devices.values()) {
      if (lanes.has(device.id) || (unfiltered && !filter.device))
        timeline.append(this.group(device, lanes.get(device.id) || []));
    }
  }
}
