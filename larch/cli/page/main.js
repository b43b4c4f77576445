// SPDX-License-Identifier: ISC
// Starts the page, and ties the filters to the timeline and the table.

/* global Audit Timeline RecordTable showSummary byId figure counted dateOf */
"use strict";

const form = byId("filters", HTMLFormElement);
const controls = {
  search: byId("search", HTMLInputElement),
  device: byId("device", HTMLSelectElement),
  name: byId("name", HTMLSelectElement),
  show: byId("show", HTMLSelectElement),
  from: byId("from", HTMLInputElement),
  to: byId("to", HTMLInputElement),
};

/**
 * The start of a day by the reader's clock, in seconds since 1970.
 * @param {string} date
 * @param {number} daysLater
 */
function midnight(date, daysLater) {
  const day = new Date(`${date}T00:00`);
  return day.setDate(day.getDate() + daysLater) / 1000;
}

/** @returns {Filter} */
function readFilter() {
  const { search, device, name, show, from, to } = controls;
  return {
    search: search.value,
    device: device.value,
    name: name.value ? Number(name.value) : -1,
    show: show.value,
    from: from.value ? midnight(from.value, 0) : -Infinity,
    until: to.value ? midnight(to.value, 1) : Infinity,
  };
}

/** @param {Audit} audit */
function offerChoices(audit) {
  const { texts } = audit;
  const { compare } = new Intl.Collator("en", { numeric: true });
  const names = audit.distinct("name");

  controls.device.add(new Option("All devices", ""));
  for (const id of audit.devices.keys())
    controls.device.add(new Option(`${audit.labelOf(id)} (${id.slice(0, 8)})`,
      id));
  controls.name.add(new Option("All names", ""));
  for (const name of names.sort((a, b) => compare(texts[a], texts[b])))
    controls.name.add(new Option(texts[name] || "Unknown key", String(name)));
}

/** @param {KeyboardEvent} event */
function searchOnSlash(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey ||
      event.target instanceof HTMLInputElement)
    return;
  event.preventDefault();
  controls.search.focus();
}

function main() {
  const audit = new Audit(byId("data", HTMLScriptElement).text);
  const table = new RecordTable(audit);
  const timeline = new Timeline(audit, {
    pickLane(device, name) {
      const again = controls.name.value === String(name);
      controls.device.value = again ? "" : device;
      controls.name.value = again ? "" : String(name);
      update();
      // The lane was drawn anew, or is now among those that are folded away.
      const lane = document.getElementById(`lane-${device}-${name}`);
      (lane || controls.name).focus();
    },
    pickDays(from, through) {
      controls.from.value = dateOf(from);
      controls.to.value = dateOf(through);
      update();
    },
  });

  function update() {
    const filter = readFilter();
    const uses = audit.select(filter);
    const all = counted(audit.uses.length, "record");
    byId("count", HTMLElement).textContent =
      uses.length === audit.uses.length ? all :
        `${figure(uses.length)} of ${all}`;
    timeline.show(uses, filter);
    table.show(uses);
  }

  /** @param {string} show */
  function reset(show) {
    form.reset();
    controls.show.value = show;
    update();
  }

  offerChoices(audit);
  form.addEventListener("input", update);
  form.addEventListener("submit", event => event.preventDefault());
  byId("clear", HTMLElement).addEventListener("click", () => reset(""));
  document.addEventListener("keydown", searchOnSlash);
  update();
  // The verdict comes last, so that a page which broke never looks clean.
  showSummary(audit, () => {
    reset("suspect");
    table.focus();
  });
  byId("report", HTMLElement).hidden = false;
}

main();
