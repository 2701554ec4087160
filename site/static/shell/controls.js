// Controls that the views share. Each fills an empty element of the view's markup.

import { Unavailable } from "./engine.js";
import { make, messageOf } from "./page.js";
import { mayScroll } from "./touch.js";

/**
 * A labelled slider that shows its value.
 * @param {HTMLElement} host
 * @param {{label: string, min: number, max: number, step: number, format?: (value: number) => string}} range
 * @param {(value: number) => void} onInput
 * @returns {(value: number, label?: string) => void} shows a value, and perhaps another label
 */
export function slider(host, { label, min, max, step, format = String }, onInput) {
  const input = make("input", { type: "range", min: String(min), max: String(max), step: String(step) });
  const shown = make("span", { className: "value", ariaHidden: "true" });
  const name = make("span", {}, label);
  host.replaceChildren(make("label", { className: "slider" }, name, shown, input));
  let current = min;
  /** @type {number | undefined} The value under a finger that may only be scrolling. */
  let touched;
  const show = (/** @type {number} */ value, /** @type {string | undefined} */ newLabel = undefined) => {
    current = value;
    if (newLabel) name.textContent = newLabel;
    input.valueAsNumber = value;
    input.ariaValueText = shown.textContent = format(value);
    input.style.setProperty("--filled", `${(100 * (value - min)) / (max - min)}%`);
  };
  const take = (/** @type {number} */ value) => {
    show(value);
    onInput(value);
  };
  const scrolling = mayScroll(input, () => touched !== undefined && take(touched));
  input.addEventListener("pointerdown", () => (touched = undefined));
  input.addEventListener("input", () => {
    if (!scrolling()) return take(input.valueAsNumber);
    touched = input.valueAsNumber;
    show(current);
  });
  return show;
}

/**
 * Makes an empty button a round one that plays and pauses.
 * @param {HTMLButtonElement} button
 * @param {() => void} onPress
 * @returns {(playing: boolean) => void} shows the state
 */
export function playButton(button, onPress) {
  button.classList.add("round", "primary");
  button.addEventListener("click", onPress);
  const show = (/** @type {boolean} */ playing) => void (button.ariaLabel = playing ? "Pause" : "Play");
  show(false);
  return show;
}

let groups = 0;

/**
 * A row of buttons, of which one is chosen.
 * @template {string} T
 * @param {HTMLElement} host
 * @param {string} label
 * @param {Record<T, string>} options the text for each value
 * @param {(value: T) => void} onChoice
 * @returns {(value: T | undefined) => void} shows a value
 */
export function segmented(host, label, options, onChoice) {
  const name = `segmented-${groups++}`;
  const values = /** @type {T[]} */ (Object.keys(options));
  const radios = values.map((value) => make("input", { type: "radio", name, value, onchange: () => onChoice(value) }));
  const buttons = values.map((value, i) => make("label", {}, radios[i], options[value]));
  host.replaceChildren(make("div", { className: "segmented", role: "radiogroup", ariaLabel: label }, ...buttons));
  return (value) => radios.forEach((radio) => (radio.checked = radio.value === value));
}

/**
 * A progress bar with a Cancel button. The host is hidden while nothing runs.
 * @param {HTMLElement} host
 * @param {() => void} onCancel
 */
export function progressBar(host, onCancel) {
  const bar = make("progress", { ariaLabel: "Progress" });
  const stage = make("span", { className: "hint" });
  const hide = () => void (host.hidden = true);
  const cancel = () => {
    hide();
    onCancel();
  };
  host.classList.add("working");
  host.replaceChildren(stage, bar, make("button", { type: "button", className: "small", onclick: cancel }, "Cancel"));
  hide();
  return {
    hide,
    /** @param {{stage: string, done?: number}} progress */
    show({ stage: text, done }) {
      host.hidden = false;
      stage.textContent = text;
      if (done === undefined) bar.removeAttribute("value");
      else bar.value = done;
    },
  };
}

/**
 * Says what went wrong, with a button where another try may mend it.
 * @param {HTMLElement} host
 * @param {unknown} error
 * @param {() => void} retry
 * @param {(message: string) => string} reword
 */
export function showProblem(host, error, retry, reword = String) {
  host.replaceChildren(reword(messageOf(error)));
  if (!(error instanceof Unavailable)) return;
  host.append(". ", make("button", { type: "button", className: "small", onclick: () => retry() }, "Try again"));
}

/**
 * A command line with a Copy button.
 * @param {HTMLElement} host
 * @returns {(command: string) => void} shows a command
 */
export function commandLine(host) {
  const code = make("code");
  const button = make("button", { type: "button", className: "small", ariaLive: "polite" }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      // A page served without TLS has no clipboard.
      getSelection()?.selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  host.classList.add("command");
  host.replaceChildren(code, button);
  // A browser would break a flag after its hyphens.
  return (command) => code.replaceChildren(...command.split(/(\s+)/).map((word) => (/^-[\w-]+$/.test(word) ? make("span", {}, word) : word)));
}
