// SPDX-License-Identifier: ISC
// Makes elements, and puts numbers and times into words. The build joins the
// scripts of this folder into one, in the order that module.mk gives.

/* exported DAY byId make isolated badge figure counted dateOf dateTimeOf */
"use strict";

const DAY = 86400;
const NUMBERS = new Intl.NumberFormat("en");

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type))
    throw new Error(`the page lacks #${id}`);
  return element;
}

/**
 * Strings become text nodes, so nothing that is given here is read as markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className)
    element.className = className;
  element.append(...children);
  return element;
}

/**
 * Keeps right-to-left text from reordering what stands beside it.
 * @param {string} text
 */
function isolated(text) {
  return make("bdi", "", text);
}

/**
 * @param {string} tone "alarm", "doubt" or ""
 * @param {string} text
 */
function badge(tone, text) {
  return make("span", `badge ${tone}`, text);
}

/** @param {number} n */
function figure(n) {
  return NUMBERS.format(n);
}

/**
 * @param {number} n
 * @param {string} noun
 */
function counted(n, noun) {
  return `${figure(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {number[]} parts */
function twoDigits(...parts) {
  return parts.map(n => String(n).padStart(2, "0"));
}

/** @param {number} time in seconds since 1970; the date is the reader's */
function dateOf(time) {
  const d = new Date(time * 1000);
  return twoDigits(d.getFullYear(), d.getMonth() + 1, d.getDate()).join("-");
}

/** @param {number} time */
function dateTimeOf(time) {
  const d = new Date(time * 1000);
  const clock = twoDigits(d.getHours(), d.getMinutes(), d.getSeconds());
  return `${dateOf(time)} ${clock.join(":")}`;
}
