// Colours a grid of log-densities onto a globe or a map, with its legend.

import { colour, font, ramp } from "../shell/canvas.js";
import { make } from "../shell/page.js";
import { DEGREE, inRadians } from "./coordinates.js";
import { goesRound } from "./framing.js";
import { ticksOn } from "./ticks.js";

const SHADES = 256;
/** The share of the scale over which the ramp's faint end fades into the page. */
const FADE = 0.55;
/** The colours are worked out for at most this many pixels, and stretched, so that turning stays smooth. */
const MOST_PIXELS = 160_000;

/**
 * Fills a box with the scale of colours, from low on the left to high.
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} box
 */
function drawScale(pen, { left, top, width, height }) {
  const gradient = pen.createLinearGradient(left, 0, left + width, 0);
  gradient.addColorStop(0, colour("page"));
  for (let i = 0; i <= 8; i++) gradient.addColorStop(FADE + ((1 - FADE) * i) / 8, ramp(1 - i / 8));
  pen.fillStyle = gradient;
  pen.fillRect(left, top, width, height);
}

function shades() {
  const pen = /** @type {CanvasRenderingContext2D} */ (make("canvas", { width: SHADES, height: 1 }).getContext("2d"));
  drawScale(pen, { left: 0, top: 0, width: SHADES, height: 1 });
  return new Uint32Array(pen.getImageData(0, 0, SHADES, 1).data.buffer);
}

/**
 * Finds the two cells of an axis between which a value lies, and how far it is from the first to the second.
 * @param {Extent} extent
 * @param {DensityGrid["x"]} cells
 * @returns {(value: number) => [number, number, number]}
 */
function cellFinder(extent, { values }) {
  const unit = extent.turn && inRadians(extent.turn) ? DEGREE : 1;
  const [count, gap, wraps] = [values.length, values[1] - values[0] || 1, goesRound(extent)];
  const held = (/** @type {number} */ cell) => (wraps ? ((cell % count) + count) % count : Math.min(count - 1, Math.max(0, cell)));
  return (value) => {
    const exact = (value / unit - values[0]) / gap;
    // Nothing lies between two labels.
    const cell = extent.labels ? Math.round(exact) : exact;
    return [held(Math.floor(cell)), held(Math.ceil(cell)), cell - Math.floor(cell)];
  };
}

/**
 * Reads the grid's value at a place, blended from the four nearest cells.
 * @param {Extent[]} extents
 * @param {DensityGrid} grid
 * @returns {(place: number[]) => number}
 */
function gridReader([across, up], { x, y, log_density: cells }) {
  const [findColumns, findRows] = [cellFinder(across, x), cellFinder(up, y)];
  const reach = (up.high - up.low) / y.values.length;
  return (place) => {
    // A globe may reach far past a grid of a band of latitudes.
    if (place[1] < up.low - reach || place[1] > up.high + reach) return -Infinity;
    const [left, right, rightward] = findColumns(place[0]);
    const [below, above, upward] = findRows(place[1]);
    const lower = cells[below][left] + rightward * (cells[below][right] - cells[below][left]);
    const upper = cells[above][left] + rightward * (cells[above][right] - cells[above][left]);
    return lower + upward * (upper - lower);
  };
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} area
 * @param {Framing} map
 * @param {Extent[]} extents
 * @param {DensityGrid} grid
 */
export function drawHeat(pen, area, map, extents, grid) {
  if (!map.lift) return;
  const valueAt = gridReader(extents, grid);
  const step = Math.max(1, Math.sqrt((area.width * area.height) / MOST_PIXELS));
  const [width, height] = [Math.ceil(area.width / step), Math.ceil((area.top + area.height) / step)];
  const [image, palette] = [new ImageData(width, height), shades()];
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < pixels.length; i++) {
    const value = valueAt(map.lift(((i % width) + 0.5) * step, (Math.floor(i / width) + 0.5) * step));
    pixels[i] = palette[Math.min(SHADES - 1, Math.max(0, Math.floor((SHADES * (value - grid.low)) / (grid.high - grid.low))))];
  }
  const layer = make("canvas", { width, height });
  layer.getContext("2d")?.putImageData(image, 0, 0);
  pen.save();
  pen.clip(map.outline());
  pen.drawImage(layer, 0, 0, width * step, height * step);
  pen.restore();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} area
 * @param {DensityGrid} grid
 * @param {string} title
 */
export function drawLegend(pen, area, grid, title) {
  const width = Math.min(260, area.width - 48);
  const bar = { left: (area.width - width) / 2, top: area.top + 18, width, height: 8 };
  drawScale(pen, bar);
  Object.assign(pen, { fillStyle: colour("faint"), strokeStyle: colour("rule"), font: font(11), textAlign: "center" });
  pen.strokeRect(bar.left, bar.top, bar.width, bar.height);
  pen.fillText(title, area.width / 2, bar.top - 6, area.width - 12);
  for (const { value, text } of ticksOn(grid, 6)) {
    const x = bar.left + (width * (value - grid.low)) / (grid.high - grid.low);
    pen.fillRect(x - 0.5, bar.top + bar.height, 1, 3);
    pen.fillText(text, x, bar.top + bar.height + 15);
  }
}
