// Draws what the particles move through: the score, the tube and the shape.

import { colour } from "../shell/canvas.js";
import { between, floorRadius } from "./footage.js";
import { isLifted, pixel } from "./lens.js";

export const TUBE_ALPHA = 0.24;

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Lens} lens
 * @param {Polyline[]} lines
 * @param {{paint: Colour, width: number, alpha: number}} style
 */
function stroke(pen, lens, lines, { paint, width, alpha }) {
  pen.beginPath();
  for (const line of lines) {
    // A line of no length would not be drawn.
    const [x, y] = pixel(lens, ...line[0]);
    pen.moveTo(x + 0.01, y);
    for (const place of line) pen.lineTo(...pixel(lens, ...place));
  }
  Object.assign(pen, { strokeStyle: colour(paint), lineWidth: width, globalAlpha: alpha });
  pen.stroke();
  pen.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Lens} lens
 * @param {Footage} footage
 */
export function drawTube(pen, lens, footage) {
  const { core, thickness, radius, lines, planar } = footage.sketch;
  if (isLifted(footage)) drawVault(pen, lens, footage.sketch);
  else stroke(pen, lens, core, { paint: "sky", width: 2 * thickness * lens.unit, alpha: TUBE_ALPHA });
  if (planar) {
    stroke(pen, lens, lines, { paint: "ink", width: lines[0].length > 2 ? 1.5 : 6, alpha: 0.85 });
  } else {
    stroke(pen, lens, core, { paint: "page", width: 2 * (thickness - radius) * lens.unit, alpha: 0.75 });
    stroke(pen, lens, lines, { paint: "ink", width: 0.6, alpha: 0.25 });
  }
}

/**
 * Where height is a distance, the tube is a vault on the floor: a dome over each point of the shape.
 * @param {CanvasRenderingContext2D} pen
 * @param {Lens} lens
 * @param {Sketch} sketch
 */
function drawVault(pen, lens, { core, thickness, ribs }) {
  const radius = thickness * lens.unit;
  const foreshortened = thickness * Math.hypot(lens.down[0], lens.down[1]);
  pen.beginPath();
  for (const place of core.flat()) {
    const [x, y] = pixel(lens, ...place);
    pen.moveTo(x - radius, y);
    pen.arc(x, y, radius, Math.PI, 0);
    pen.ellipse(x, y, radius, foreshortened, 0, 0, Math.PI);
  }
  Object.assign(pen, { fillStyle: colour("sky"), globalAlpha: TUBE_ALPHA });
  pen.fill();
  stroke(pen, lens, ribs, { paint: "sky", width: 1, alpha: 0.6 });
}

/**
 * An arrow's length follows its pull, up to a limit.
 * @param {CanvasRenderingContext2D} pen
 * @param {Lens} lens
 * @param {Footage} footage
 * @param {number} step
 * @param {number} height the canvas's, at whose top and bottom the arrows give way to the notes
 */
export function drawArrows(pen, lens, { arrows, sketch }, step, height) {
  if (!arrows) return;
  const { steps, places, pulls } = arrows;
  const [before, after, way] = between(steps, step);
  const longest = floorRadius(sketch) / 18;
  const pull = (/** @type {number} */ i) => (1 - way) * pulls[before * places.length + i] + way * pulls[after * places.length + i];
  pen.beginPath();
  for (let i = 0; i < places.length; i += 2) {
    const shrink = longest / (Math.hypot(pull(i), pull(i + 1)) + 0.25);
    const [x, y, u, v] = [places[i], places[i + 1], shrink * pull(i), shrink * pull(i + 1)];
    const tip = pixel(lens, x + u / 2, y + v / 2, 0);
    pen.moveTo(...pixel(lens, x - u / 2, y - v / 2, 0));
    pen.lineTo(...tip);
    pen.moveTo(...pixel(lens, x + 0.15 * u - 0.2 * v, y + 0.15 * v + 0.2 * u, 0));
    pen.lineTo(...tip);
    pen.lineTo(...pixel(lens, x + 0.15 * u + 0.2 * v, y + 0.15 * v - 0.2 * u, 0));
  }
  const fade = pen.createLinearGradient(0, 26, 0, height - 22);
  for (const stop of [0, 0.14, 0.88, 1]) fade.addColorStop(stop, colour(stop % 1 ? "faint" : "panel"));
  Object.assign(pen, { strokeStyle: fade, lineWidth: 1, globalAlpha: 0.42 });
  pen.stroke();
  pen.globalAlpha = 1;
}
