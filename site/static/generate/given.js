// Conditions on the samples, as the URL, the API and the command write them.

import { columnNames, typeOf } from "./coordinates.js";

/** The column that holds an image's class. */
const CLASS = "label";
/** A wider model would need more controls than anyone can use. */
const MOST_COLUMNS = 256;

/**
 * The columns that can be given.
 * @param {ModelInfo} model
 * @returns {Givable[]}
 */
export function givables(model) {
  if (model.classes) return [{ ...model.classes, name: CLASS, column: model.dimension }];
  if (model.image || !model.routes.includes("impute") || model.dimension > MOST_COLUMNS) return [];
  return columnNames(model).map((name, column) => ({ ...typeOf(model, column), name, column }));
}

/**
 * Reads the setting, which is the API's object. Whatever does not fit the model is left out.
 * @param {ModelInfo} model
 * @param {string} text
 * @returns {Condition[]}
 */
export function readGiven(model, text) {
  const asked = new Map(entriesOf(text));
  return givables(model).flatMap((target) => {
    const list = asked.get(target.name);
    const values = Array.isArray(list) ? valuesFor(target, list) : [];
    return values.length > 0 ? [{ target, values }] : [];
  });
}

/** @param {string} text */
function entriesOf(text) {
  try {
    return Object.entries(JSON.parse(text));
  } catch {
    return [];
  }
}

/**
 * @param {Givable} target
 * @param {unknown[]} list
 * @returns {Condition["values"]}
 */
function valuesFor({ type, labels }, list) {
  if (labels) return labels.filter((label) => list.includes(label));
  const isEnd = (/** @type {unknown} */ end) => typeof end === (type === "time" ? "string" : "number");
  const ends = /** @type {Condition["values"]} */ ([list[0], list[1]].map((end) => (isEnd(end) ? end : null)));
  return ends.some((end) => end !== null) ? ends : [];
}

/**
 * The API's field.
 * @param {Condition[]} given
 */
export function givenObject(given) {
  return Object.fromEntries(given.map(({ target, values }) => [target.name, values]));
}

/**
 * The command's flags. Labels each have their own, since they may hold commas.
 * @param {Condition[]} given
 */
export function givenFlags(given) {
  return given.flatMap(({ target, values }) =>
    (target.labels ? values : [values.join(":")]).flatMap((text) => ["--given", `${target.name}=${text}`]),
  );
}

/**
 * Whether the conditions leave a column only one value.
 * @param {Condition[]} given
 * @param {number} column
 */
export function fixes(given, column) {
  return given.some(({ target, values }) => target.column === column && new Set(values).size === 1);
}

/**
 * A label as it is shown: an image's class may have a name.
 * @param {Givable} target
 * @param {string} label
 */
export function labelText({ labels = [], names }, label) {
  return names?.[labels.indexOf(label)] ?? label;
}

/** @param {Condition} condition */
export function inWords({ target, values }) {
  const [low, high] = values;
  if (target.labels) return `${target.name} is ${values.map((label) => labelText(target, String(label))).join(" or ")}`;
  if (low === high) return `${target.name} is ${low}`;
  if (low === null) return `${target.name} is at most ${high}`;
  return high === null ? `${target.name} is at least ${low}` : `${target.name} is from ${low} to ${high}`;
}
