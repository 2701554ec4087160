// The controls for conditions, made from the model's columns: labels to tick, and ranges of numbers or dates.

import { byId, find, make } from "../shell/page.js";
import { givables, givenObject, inWords, labelText } from "./given.js";
import { settings } from "./settings.js";
import { signed } from "./ticks.js";
import { isClock } from "./times.js";

/** More labels than this get a list in place of buttons. */
const MOST_BUTTONS = 12;
/** The controls of a table or of classes start open, if there are no more than this. */
const MOST_OPEN = 8;
const LABEL_HINT = "Choose one label or several.";
const RANGE_HINT = "A range may be open at one end; for one value, give it at both.";

/**
 * @typedef {object} Control
 * @property {HTMLElement[]} parts
 * @property {() => Condition["values"]} read gives none for no condition
 * @property {(values: Condition["values"]) => void} show
 * @property {(low: string, high: string) => void} [hint] shows the range that the samples have
 */

const host = find("#generate-conditions", HTMLDetailsElement);
const fields = byId("generate-fields");
const clear = byId("generate-clear");

/** @type {(Control & {target: Givable})[]} */
let controls = [];

fields.onchange = () => {
  if (![...fields.querySelectorAll("input")].every((input) => input.reportValidity())) return;
  const given = controls.map(({ target, read }) => ({ target, values: read() })).filter(({ values }) => values.length > 0);
  settings.set({ given: given.length > 0 ? JSON.stringify(givenObject(given)) : "" });
};
clear.onclick = () => settings.set({ given: "" });

/**
 * Makes the controls for another model.
 * @param {ModelInfo} model
 */
export function offerConditions(model) {
  controls = givables(model).map((target) => ({ target, ...controlFor(target) }));
  const groups = controls.map(({ target, parts }) => make("fieldset", {}, make("legend", {}, target.name), ...parts));
  fields.replaceChildren(...groups);
  host.hidden = controls.length === 0;
  host.open = Boolean(model.types ?? model.classes) && controls.length <= MOST_OPEN;
  const hints = new Set(controls.map(({ target }) => (target.labels ? LABEL_HINT : RANGE_HINT)));
  byId("generate-conditions-hint").textContent = [...hints].join(" ");
}

/** @param {Condition[]} given */
export function showConditions(given) {
  for (const { target, show } of controls) show(given.find((condition) => condition.target.column === target.column)?.values ?? []);
  byId("generate-given").textContent = given.length > 0 ? given.map(inWords).join("; ") : "none";
  clear.hidden = given.length === 0;
}

/**
 * Has the empty ends of each range show the least and the greatest of the samples.
 * @param {Table} samples
 */
export function hintRanges(samples) {
  for (const { target, hint } of controls.filter(({ target }) => target.type === "number")) {
    const values = samples.map((sample) => sample[target.column]);
    if (values.length > 0) hint?.(signed(Math.min(...values), 4), signed(Math.max(...values), 4));
    else hint?.("from", "to");
  }
}

/** @param {Givable} target */
function controlFor(target) {
  const { labels } = target;
  if (!labels) return rangeControl(target);
  return labels.length > MOST_BUTTONS ? listControl(target, labels) : buttonsControl(target, labels);
}

/**
 * @param {Givable} target
 * @param {string[]} labels
 * @returns {Control}
 */
function buttonsControl(target, labels) {
  const boxes = labels.map((value) => make("input", { type: "checkbox", value }));
  return {
    parts: boxes.map((box) => make("label", { className: "chip" }, box, labelText(target, box.value))),
    read: () => boxes.filter(({ checked }) => checked).map(({ value }) => value),
    show: (values) => boxes.forEach((box) => (box.checked = values.includes(box.value))),
  };
}

/**
 * @param {Givable} target
 * @param {string[]} labels
 * @returns {Control}
 */
function listControl(target, labels) {
  const options = labels.map((label) => new Option(labelText(target, label), label));
  return {
    parts: [make("select", { multiple: true, size: 4, ariaLabel: target.name }, ...options)],
    read: () => options.filter(({ selected }) => selected).map(({ value }) => value),
    show: (values) => options.forEach((option) => (option.selected = values.includes(option.value))),
  };
}

/**
 * @param {Givable} target
 * @returns {Control}
 */
function rangeControl({ name, layout }) {
  const type = layout ? timeInputType(layout) : "number";
  const [from, to] = ["from", "to"].map((end) => make("input", { type, placeholder: end, ariaLabel: `${name} ${end}` }));
  if (!layout) from.step = to.step = "any";
  const endOf = (/** @type {HTMLInputElement} */ input) => {
    if (input.value === "") return null;
    return layout ? input.value : input.valueAsNumber;
  };
  return {
    parts: [make("div", { className: "range" }, from, make("span", { ariaHidden: "true" }, "–"), to)],
    read: () => (from.value || to.value ? [endOf(from), endOf(to)] : []),
    show(values) {
      // Writing the same value again would move the caret.
      [from, to].forEach((input, i) => endOf(input) !== (values[i] ?? null) && (input.value = String(values[i] ?? "")));
    },
    hint(low, high) {
      from.placeholder = low;
      to.placeholder = high;
    },
  };
}

/** @param {string} layout */
function timeInputType(layout) {
  return isClock(layout) ? "time" : "date";
}
