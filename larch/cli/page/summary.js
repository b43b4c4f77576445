// SPDX-License-Identifier: ISC
// Shows what no filter changes: the verdict, the scope, the totals and logs.

/* global byId make isolated figure counted dateTimeOf isFinding */
/* exported showSummary */
"use strict";

/**
 * Lists each warning apart, and sets the commands that it quotes as code. A
 * log may have chosen some of the text, so a command is only plain words.
 * @param {string} text
 */
function listOfWarnings(text) {
  const warnings = text.split("WARNING: ").filter(part => part.trim());
  return make("ul", "", ...warnings.map(warning => {
    const sentence = warning[0].toUpperCase() + warning.slice(1);
    return make("li", "", ...sentence.split(/"(ssh-larch [\w -]*)"/)
      .map((part, i) => i % 2 ? make("code", "", part) : part));
  }));
}

/**
 * @param {About} about
 * @returns {[string, string]} its tone and its title
 */
function verdictOf(about) {
  if (about.found)
    return ["alarm", "Alarm: something is wrong"];
  if (about.incomplete)
    return ["doubt", "No alarm, but the audit is incomplete"];
  if (about.gaps || about.warnings)
    return ["doubt", "No alarm, but read this"];
  if (about.unchecked)
    return ["good", "No alarm, as far as the owner can tell"];
  return ["good", "Nothing wrong was found"];
}

/**
 * @param {Audit} audit
 * @param {() => void} showSuspects
 */
function showVerdict({ about, uses }, showSuspects) {
  const [tone, title] = verdictOf(about);
  const suspects = uses.filter(use => use.marks !== 0);
  const acknowledged = suspects.filter(use => !isFinding(use)).length;
  const text = byId("verdict-text", HTMLElement);

  text.replaceChildren();
  if (about.warnings)
    text.append(listOfWarnings(about.warnings));
  if (about.gaps)
    text.append(listOfWarnings(about.gaps));
  if (tone === "good")
    text.append(make("p", "", `Checked ${counted(uses.length, "record")}.`));
  if (acknowledged) {
    text.append(make("p", "", "You have acknowledged " +
      `${counted(acknowledged, "suspect record")}.`));
  }
  if (about.unchecked) {
    text.append(make("p", "", "Only a device itself can tell which records " +
      `it sent, so that was not checked for ${figure(about.unchecked)} of ` +
      "them. Look for uses that you do not remember."));
  }
  if (suspects.length) {
    const button = make("button", "",
      `Show ${counted(suspects.length, "suspect record")}`);
    button.addEventListener("click", showSuspects);
    text.append(button);
  }
  byId("verdict", HTMLElement).className = `card ${tone}`;
  byId("verdict-title", HTMLElement).textContent = title;
  document.title = `${title} \u2013 ${document.title}`;
}

/** @param {Audit} audit */
function showScope({ about }) {
  const scope = byId("scope", HTMLElement);
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone || "local";

  if (about.allDevices)
    scope.append("All devices of the account");
  else
    scope.append(`Device ${about.devices.map(device => device.id).join()}`);
  if (about.name)
    scope.append(", only the key ", isolated(about.name));
  if (about.since)
    scope.append(`, only since ${dateTimeOf(about.since)}`);
  scope.append(`. As of ${dateTimeOf(about.written)}, in ${zone} time.`);
}

/** @param {Audit} audit */
function showFigures(audit) {
  const { uses } = audit;
  const figures = [
    ["Records", figure(uses.length)],
    ["Devices", figure(audit.devices.size)],
    ["Key names", figure(audit.distinct("name").filter(name => name).length)],
    ["Addresses", figure(audit.distinct("address").length)],
    ["Last use", uses.length ? dateTimeOf(uses[uses.length - 1].time) : "None"],
  ];
  byId("figures", HTMLElement).append(...figures.map(([term, value]) =>
    make("div", "", make("dt", "", term), make("dd", "", value))));
}

/**
 * @param {Audit} audit
 * @param {() => void} showSuspects
 */
function showSummary(audit, showSuspects) {
  showScope(audit);
  showFigures(audit);
  byId("logs", HTMLElement).append(...audit.about.logs.map(log =>
    make("li", "", `Log ${log.number}: `, isolated(log.url),
      log.former ? " (former)" : "", log.unread ? " (not read in full)" : "")));
  showVerdict(audit, showSuspects);
}
