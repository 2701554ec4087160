// Colours a grid of log-densities onto a globe or a map, with its legend.

import { colour, font, ramp } from "../shell/canvas.js";
import { make } from "../shell/page.js";
import { signed, ticks } from "./plane.js";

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
 * The grid's value at a place, blended from the four nearest cells. Its columns may go once round.
 * @param {DensityGrid} grid
 * @param {number[]} place
 */
function valueAt({ x: { values: xs }, y: { values: ys }, log_density: cells }, place) {
  const column = (place[0] - xs[0]) / (xs[1] - xs[0]);
  const across = (xs[1] - xs[0]) * xs.length > 359 ? column : Math.min(xs.length - 1, Math.max(0, column));
  const up = Math.min(ys.length - 1, Math.max(0, (place[1] - ys[0]) / (ys[1] - ys[0])));
  const left = ((Math.floor(across) % xs.length) + xs.length) % xs.length;
  const right = (left + 1) % xs.length;
  const share = across - Math.floor(across);
  const [below, above] = [cells[Math.floor(up)], cells[Math.ceil(up)]];
  const lower = below[left] + share * (below[right] - below[left]);
  return lower + (up % 1) * (above[left] + share * (above[right] - above[left]) - lower);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} area
 * @param {{lift(x: number, y: number): number[], outline(): Path2D}} map
 * @param {DensityGrid} grid
 */
export function drawHeat(pen, area, map, grid) {
  const step = Math.max(1, Math.sqrt((area.width * area.height) / MOST_PIXELS));
  const [width, height] = [Math.ceil(area.width / step), Math.ceil(area.height / step)];
  const [image, palette] = [new ImageData(width, height), shades()];
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < pixels.length; i++) {
    const value = valueAt(grid, map.lift(((i % width) + 0.5) * step, (Math.floor(i / width) + 0.5) * step));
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
  pen.fillText(title, area.width / 2, bar.top - 6);
  for (const value of ticks(grid, 6)) {
    const x = bar.left + (width * (value - grid.low)) / (grid.high - grid.low);
    pen.fillRect(x - 0.5, bar.top + bar.height, 1, 3);
    pen.fillText(signed(value), x, bar.top + bar.height + 15);
  }
}
