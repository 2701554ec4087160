// Saves results as JSON, CSV and PNG.

import { colour, font } from "./canvas.js";
import { find, make } from "./page.js";

/** @typedef {Iterable<(string | number | boolean | null | undefined)[]>} Rows */

/**
 * @typedef {object} Exports
 * @property {() => string} name
 * @property {() => unknown} [json]
 * @property {() => Rows | Blob} [csv] gives the header first, or a finished file
 * @property {() => HTMLCanvasElement[]} [png] gives canvases, which are put together as they lie on the page
 * @property {() => string} [caption] is written under them, so that the picture states its settings
 */

const CAPTION_LINE = 18;

/**
 * Fills host with a button for each format that it is given. They are found by [data-format=json] and so on.
 * @param {HTMLElement} host
 * @param {Exports} sources
 */
export function exportButtons(host, { name, json, csv, png, caption }) {
  const makers = {
    json: json && (() => new Blob([JSON.stringify(json(), listed)], { type: "application/json" })),
    csv: csv && (() => table(csv())),
    png: png && (() => picture(png(), caption?.() ?? "")),
  };
  host.classList.add("exports");
  host.replaceChildren(make("span", { className: "hint" }, "Save as"));
  for (const [format, blob] of Object.entries(makers)) {
    if (!blob) continue;
    const onclick = async () => save(await blob(), `${name()}.${format}`);
    host.appendChild(make("button", { type: "button", className: "small", onclick }, format.toUpperCase())).dataset.format = format;
  }
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function save(blob, name) {
  const link = document.body.appendChild(make("a", { href: URL.createObjectURL(blob), download: name }));
  link.click();
  link.remove();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * @param {string} _
 * @param {unknown} value
 */
function listed(_, value) {
  return value instanceof Float32Array ? Array.from(value) : value;
}

/** @param {Rows | Blob} rows */
function table(rows) {
  return new Blob(rows instanceof Blob ? [rows] : Array.from(rows, (row) => `${row.map(cell).join(",")}\n`), { type: "text/csv" });
}

/** @param {string | number | boolean | null | undefined} value */
function cell(value) {
  if (typeof value !== "string") return Number.isNaN(value) ? "" : String(value ?? "");
  // A spreadsheet would run such a name as a formula.
  const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * @param {HTMLCanvasElement[]} canvases
 * @param {string} caption
 * @returns {Promise<Blob>}
 */
function picture(canvases, caption) {
  const margin = 16;
  const parts = canvases.map((canvas) => ({ canvas, box: canvas.getBoundingClientRect() })).filter(({ box }) => box.width > 0);
  const edges = (/** @type {"left" | "right" | "top" | "bottom"} */ side) => parts.map(({ box }) => box[side]);
  const [left, top] = [Math.min(...edges("left")) - margin, Math.min(...edges("top")) - margin];
  const [width, height] = [Math.max(...edges("right")) + margin - left, Math.max(...edges("bottom")) + margin - top];
  const whole = make("canvas");
  const pen = /** @type {CanvasRenderingContext2D} */ (whole.getContext("2d"));
  pen.font = font();
  const lines = caption ? caption.split("\n").flatMap((line) => wrap(pen, line, width - 2 * margin)) : [];
  const fullHeight = height + CAPTION_LINE * lines.length;
  Object.assign(whole, { width: width * devicePixelRatio, height: fullHeight * devicePixelRatio });
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = colour("page");
  pen.fillRect(0, 0, width, fullHeight);
  Object.assign(pen, { font: font(), fillStyle: colour("faint") });
  lines.forEach((line, row) => pen.fillText(line, margin, height + 4 + CAPTION_LINE * row, width - 2 * margin));
  for (const { canvas, box } of parts) pen.drawImage(canvas, box.left - left, box.top - top, box.width, box.height);
  return new Promise((resolve, reject) => whole.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("there is nothing to picture")))));
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} width
 */
function wrap(pen, text, width) {
  const [first, ...words] = text.split(" ");
  const lines = [first];
  for (const word of words) {
    const longer = `${lines.at(-1)} ${word}`;
    if (pen.measureText(longer).width > width) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  return lines;
}

/**
 * Lets a host's buttons of those formats be pressed, or not.
 * @param {HTMLElement} host
 * @param {Partial<Record<"json" | "csv" | "png", unknown>>} ready
 */
export function enableExports(host, ready) {
  for (const [format, isReady] of Object.entries(ready)) find(`[data-format=${format}]`, HTMLButtonElement, host).disabled = !isReady;
}
