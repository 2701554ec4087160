import { formatCount } from "../shell/page.js";

/** Laying out more characters than this in a text box holds the page up. */
const LONGEST_SHOWN = 50_000;

/**
 * Hands on a box's numbers when they are pasted, or its form is submitted.
 * @param {HTMLTextAreaElement} box
 * @param {(text: string) => void} take
 * @returns {(text: string) => void} puts text in place of what the box holds
 */
export function pasteBox(box, take) {
  const invitation = box.placeholder;
  /** What the box stands for, while that is too long to show. */
  let unshown = "";
  const hold = (/** @type {string} */ text) => {
    unshown = text;
    box.required = !text;
    box.placeholder = text ? `${formatCount(text.length)} characters pasted, too many to show` : invitation;
  };
  const fill = (/** @type {string} */ text) => {
    const fits = text.length <= LONGEST_SHOWN;
    box.value = fits ? text : "";
    hold(fits ? "" : text);
  };
  box.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text") ?? "";
    if (text.length <= LONGEST_SHOWN) return;
    event.preventDefault();
    fill(text);
    take(text);
  });
  box.addEventListener("input", (event) => {
    hold("");
    // After the listeners that clear the last result.
    if (event instanceof InputEvent && event.inputType === "insertFromPaste") setTimeout(() => take(box.value));
  });
  box.form?.addEventListener("submit", (event) => {
    event.preventDefault();
    take(box.value || unshown);
  });
  return fill;
}

/**
 * Refuses more in a field than a link can hold. A browser's own limit would cut a paste short without a word.
 * @param {HTMLInputElement} field
 * @param {number} longest
 */
export function limitLength(field, longest) {
  const message = `This takes up to ${formatCount(longest)} characters.`;
  field.addEventListener("input", () => field.setCustomValidity(field.value.length > longest ? message : ""));
}
