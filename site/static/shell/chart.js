import { colour, font, surface } from "./canvas.js";
import { multiples, roundGap } from "./drawing.js";
import { mayScroll } from "./touch.js";

const MARGIN = { left: 40, right: 14, top: 44, bottom: 36 };
/** The pixels before and after a label in the key. */
const KEY = { indent: 21, gap: 14 };
/** @type {Record<NonNullable<Axis["scale"]>, ((value: number) => number)[]>} each with its inverse */
const SCALES = { linear: [Number, Number], root: [Math.sqrt, (root) => root ** 2], log: [Math.log, Math.exp] };

/** @typedef {{place: (value: number) => number, valueAt: (pixel: number) => number, ticks: number[], format: (value: number) => string}} Ruler */

/** A line chart on a canvas, with markers and a cursor. The y axis's label is its title. */
export class Chart {
  /** @type {ChartContent | undefined} */
  #content;
  /** @type {number | undefined} */
  #cursor;
  /** @type {Ruler | undefined} */
  #across;
  #redraw;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(x: number) => void} [onScrub] is told where the pointer is pressed or dragged
   */
  constructor(canvas, onScrub) {
    this.#redraw = surface(canvas, (pen, width, height) => this.#draw(pen, width, height));
    if (!onScrub) return;
    canvas.classList.add("scrubbable");
    const scrub = (/** @type {PointerEvent} */ event) => this.#across && onScrub(this.#across.valueAt(event.offsetX));
    const scrolling = mayScroll(canvas, scrub);
    canvas.addEventListener("pointermove", (event) => canvas.hasPointerCapture(event.pointerId) && !scrolling() && scrub(event));
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      if (!scrolling()) scrub(event);
    });
  }

  /** @param {ChartContent | undefined} content */
  show(content) {
    this.#content = content;
    this.#redraw();
  }

  /** @param {number | undefined} x */
  cursor(x) {
    this.#cursor = x;
    this.#redraw();
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} width
   * @param {number} height
   */
  #draw(pen, width, height) {
    if (!this.#content) return;
    const { x, y, series, markers = [] } = this.#content;
    const box = new DOMRect(MARGIN.left, MARGIN.top, width - MARGIN.left - MARGIN.right, height - MARGIN.top - MARGIN.bottom);
    const across = (this.#across = ruler(x, series.flatMap((line) => Array.from(line.x)), box.left, box.right, box.width / 70));
    const up = ruler(y, series.flatMap((line) => Array.from(line.y)), box.bottom, box.top, box.height / 40);
    drawAxes(pen, box, across, up, x.label);
    drawKey(pen, width, y.label, series);
    for (const marker of markers) drawMarker(pen, box, across, marker);
    pen.beginPath();
    pen.rect(box.left - 5, box.top - 5, box.width + 10, box.height + 10);
    pen.clip();
    for (const line of series.toReversed()) drawSeries(pen, line, across, up);
    pen.fillStyle = colour("blue");
    if (this.#cursor !== undefined) pen.fillRect(across.place(this.#cursor) - 0.75, box.top - 4, 1.5, box.height + 8);
    markers.forEach((marker, row) => labelMarker(pen, box, across.place(marker.x), marker, row));
  }
}

/**
 * A logarithmic axis that holds some positive values, with round ticks.
 * @param {string} label
 * @param {number[]} values
 * @returns {Axis}
 */
export function logAxis(label, values) {
  const [from, to] = [Math.min(...values) / 1.1, Math.max(...values) * 1.1];
  const powers = multiples(Math.floor(Math.log10(from)), Math.log10(to), 1).map((exponent) => 10 ** exponent);
  const within = (/** @type {number[]} */ factors) =>
    powers.flatMap((power) => factors.map((factor) => factor * power)).filter((tick) => tick >= from && tick <= to);
  const choices = [within([1]), within([1, 2, 5]), multiples(from, to, roundGap((to - from) / 5))];
  return { label, from, to, scale: "log", ticks: choices.find((ticks) => ticks.length >= 3) ?? choices[2] };
}

/**
 * @param {Axis} axis
 * @param {number[]} values
 * @param {number} first the pixel of the axis's start
 * @param {number} last
 * @param {number} room for about this many ticks
 * @returns {Ruler}
 */
function ruler({ from, to, scale = "linear", ticks, format = (value) => String(Number(value.toPrecision(3))) }, values, first, last, room) {
  const [warp, unwarp] = SCALES[scale];
  const seen = values.map((value) => warp(value)).filter(Number.isFinite);
  let start = from === undefined ? seen.reduce((a, b) => Math.min(a, b), seen[0] ?? 0) : warp(from);
  let end = to === undefined ? seen.reduce((a, b) => Math.max(a, b), seen[0] ?? 1) : warp(to);
  if (start === end) end += Math.abs(end) || 1;
  const gap = roundGap(Math.abs(end - start) / Math.max(room, 2));
  if (from === undefined) start = Math.floor(start / gap) * gap;
  if (to === undefined) end = Math.ceil(end / gap) * gap;
  return {
    place: (value) => first + ((last - first) * (warp(value) - start)) / (end - start),
    valueAt: (pixel) => unwarp(start + (end - start) * Math.min(Math.max((pixel - first) / (last - first), 0), 1)),
    ticks: ticks ?? multiples(Math.min(start, end), Math.max(start, end), gap).map(unwarp),
    format,
  };
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {DOMRect} box
 * @param {Ruler} across
 * @param {Ruler} up
 * @param {string} label
 */
function drawAxes(pen, box, across, up, label) {
  pen.fillStyle = colour("rule");
  for (const tick of up.ticks) pen.fillRect(box.left, Math.round(up.place(tick)), box.width, 1);
  Object.assign(pen, { font: font(11), fillStyle: colour("faint"), textAlign: "right", textBaseline: "middle" });
  for (const tick of up.ticks) pen.fillText(up.format(tick), box.left - 7, up.place(tick), box.left - 7);
  pen.textAlign = "center";
  for (const tick of across.ticks) {
    pen.fillRect(Math.round(across.place(tick)), box.bottom, 1, 4);
    pen.fillText(across.format(tick), across.place(tick), box.bottom + 13);
  }
  pen.fillText(label, box.left + box.width / 2, box.bottom + 29);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} width
 * @param {string} title
 * @param {Series[]} series
 */
function drawKey(pen, width, title, series) {
  Object.assign(pen, { font: font(13, 600), fillStyle: colour("ink"), textAlign: "left" });
  pen.fillText(title, 0, 8, width);
  pen.font = font(11);
  const keyed = series.flatMap((line) => (line.label ? [{ line, label: line.label, length: pen.measureText(line.label).width }] : []));
  // On a narrow screen the labels are condensed, so that none runs off the edge.
  const room = width - keyed.length * (KEY.indent + KEY.gap) + KEY.gap;
  const squeeze = Math.min(1, room / keyed.reduce((sum, { length }) => sum + length, 0));
  let left = 0;
  for (const { line, label, length } of keyed) {
    stroke(pen, line, new Path2D(`M${left} 26h16`));
    pen.fillStyle = colour("faint");
    pen.fillText(label, left + KEY.indent, 26, squeeze * length);
    left += KEY.indent + squeeze * length + KEY.gap;
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {DOMRect} box
 * @param {Ruler} across
 * @param {Marker} marker
 */
function drawMarker(pen, box, across, { x, span }) {
  Object.assign(pen, { fillStyle: colour("orange"), globalAlpha: 0.16 });
  if (span) pen.fillRect(across.place(span[0]), box.top, across.place(span[1]) - across.place(span[0]), box.height);
  Object.assign(pen, { fillStyle: colour("faint"), globalAlpha: 1 });
  for (let y = box.top; y < box.bottom; y += 4) pen.fillRect(Math.round(across.place(x)), y, 1, 2);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {DOMRect} box
 * @param {number} at
 * @param {Marker} marker
 * @param {number} row
 */
function labelMarker(pen, box, at, { label, low }, row) {
  Object.assign(pen, { font: font(11, 550), fillStyle: colour("ink"), strokeStyle: colour("page"), lineWidth: 3 });
  const fitsLeft = at - pen.measureText(label).width - 6 > box.left;
  const [right, down] = [at + (fitsLeft ? -5 : 6), low ? box.bottom - 10 : box.top + 10 + 13 * row];
  pen.textAlign = fitsLeft ? "right" : "left";
  pen.setLineDash([]);
  pen.strokeText(label, right, down);
  pen.fillText(label, right, down);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Series} line
 * @param {Ruler} across
 * @param {Ruler} up
 */
function drawSeries(pen, line, across, up) {
  const { x, y, error } = line;
  const [path, band, dots] = [new Path2D(), new Path2D(), new Path2D()];
  for (let i = 0; i < x.length; i++) {
    const [right, down] = [across.place(x[i]), up.place(y[i])];
    path.lineTo(right, down);
    if (error) band.lineTo(right, up.place(y[i] + error[i]));
    if (line.dots) dots.roundRect(right - 2, down - 2, 4, 4, 2);
  }
  for (let i = x.length - 1; error && i >= 0; i--) band.lineTo(across.place(x[i]), up.place(y[i] - error[i]));
  Object.assign(pen, { fillStyle: colour(line.colour), globalAlpha: 0.16 });
  pen.fill(band);
  pen.globalAlpha = 1;
  pen.fill(dots);
  stroke(pen, line, path);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Series} line
 * @param {Path2D} path
 */
function stroke(pen, line, path) {
  Object.assign(pen, { strokeStyle: colour(line.colour), lineWidth: line.dashed ? 1.25 : 2, lineJoin: "round" });
  pen.setLineDash(line.dashed ? [4, 3] : []);
  pen.stroke(path);
}
