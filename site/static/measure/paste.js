import { formatCount } from "../shell/page.js";

/** Laying out more characters than this in a text box holds the page up. */
const LONGEST_SHOWN = 50_000;

/**
 * Hands on a box's numbers when they are pasted, or its form is submitted.
 * @param {HTMLTextAreaElement} box
 * @param {(text: string) => void} take
 * @returns {(text: string) => void} pastes text in place of what the box holds
 */
export function pasteBox(box, take) {
  const invitation = box.placeholder;
  const paste = (/** @type {string} */ text) => {
    const fits = text.length <= LONGEST_SHOWN;
    box.value = fits ? text : "";
    box.placeholder = fits ? invitation : `${formatCount(text.length)} characters pasted, too many to show`;
    take(text);
  };
  box.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text") ?? "";
    if (text.length <= LONGEST_SHOWN) return;
    event.preventDefault();
    paste(text);
  });
  box.addEventListener("input", (event) => {
    box.placeholder = invitation;
    // After the listeners that clear the last result.
    if (event instanceof InputEvent && event.inputType === "insertFromPaste") setTimeout(() => take(box.value));
  });
  box.form?.addEventListener("submit", (event) => {
    event.preventDefault();
    take(box.value);
  });
  return paste;
}
