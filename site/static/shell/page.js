// Small helpers that the views share.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} parent
 * @returns {T}
 */
export function find(selector, type, parent = document) {
  const element = parent.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} at ${selector}`);
  return element;
}

/** @param {string} id */
export function byId(id) {
  return find(`#${id}`, HTMLElement);
}

/**
 * Fills a description list, leaving out the terms that have no value.
 * @param {HTMLElement} list
 * @param {Record<string, string | null>} facts
 */
export function showFacts(list, facts) {
  list.replaceChildren();
  for (const [term, value] of Object.entries(facts)) {
    if (value === null) continue;
    list.appendChild(document.createElement("dt")).textContent = term;
    list.appendChild(document.createElement("dd")).textContent = value;
  }
}

/** @param {number} value */
export function formatCount(value) {
  return value.toLocaleString("en");
}

/** @param {number} value */
export function formatLength(value, digits = 4) {
  if (value === 0) return "0";
  // Here toPrecision would write 1.5e+2.
  if (value >= 10 ** digits - 0.5 && value < 1e9) return value.toFixed(0);
  return value < 1e-3 ? value.toExponential(digits - 1) : value.toPrecision(digits);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Makes an element. Strings among its children stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

export function prefersStillness() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/**
 * A share as a percentage, which rounding never takes to none or all.
 * @param {number} share
 */
export function formatPercent(share) {
  const digits = [1, 2, 3, 4].find((count) => !["0", "100"].includes(String(Number((100 * share).toFixed(count))))) ?? 0;
  return `${Number((100 * share).toFixed(digits))}%`;
}
