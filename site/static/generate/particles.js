// Draws points, and the paths by which they came.

import { colour } from "../shell/canvas.js";
import { addDisc } from "../shell/drawing.js";

/** A trail fades by half over this many pieces, so that a long walk does not hide the points. */
const HALF_LIFE = 14;
const END_RADIUS = 2.75;

/** @typedef {[number, number, number]} Spot right, down, and how near the viewer */

/**
 * The spot a share of the way between two.
 * @param {Omit<Projection, "place">} projection
 * @param {Spot} from
 * @param {Spot} to
 * @param {number} share
 * @returns {Spot}
 */
export function between(projection, from, to, share) {
  if (leaps(projection, from, to)) return share < 0.5 ? from : to;
  return [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1]), from[2] + share * (to[2] - from[2])];
}

/**
 * @param {Omit<Projection, "place">} projection
 * @param {Spot} from
 * @param {Spot} to
 */
function leaps({ leap = Infinity }, from, to) {
  return Math.max(Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1])) > leap;
}

/**
 * Draws far dots smaller and fainter.
 * @param {CanvasRenderingContext2D} pen
 * @param {Omit<Projection, "place">} projection
 * @param {Spot[]} spots
 * @param {{hue: Colour | Colour[], size: number, strength?: number}} style with one hue for all, or one for each
 */
export function drawDots(pen, { opaque }, spots, { hue, size, strength = 1 }) {
  if (typeof hue === "string") pen.fillStyle = colour(hue);
  for (const [i, [x, y, depth]] of spots.entries()) {
    if (opaque && depth < 0) continue;
    if (typeof hue !== "string") pen.fillStyle = colour(hue[i]);
    const nearness = Math.min(1, Math.max(-1, depth));
    pen.globalAlpha = strength * (0.62 + 0.36 * nearness);
    pen.beginPath();
    pen.arc(x, y, size * (0.9 + 0.25 * nearness), 0, 2 * Math.PI);
    pen.fill();
  }
  pen.globalAlpha = 1;
}

/**
 * Draws lines that begin at a ring and end at a dot.
 * @param {CanvasRenderingContext2D} pen
 * @param {Omit<Projection, "place">} projection
 * @param {Spot[][]} trails
 */
export function drawTrails(pen, projection, trails) {
  const seen = (/** @type {Spot} */ spot) => !projection.opaque || spot[2] >= 0;
  const [starts, ends] = [new Path2D(), new Path2D()];
  Object.assign(pen, { strokeStyle: colour("ink"), fillStyle: colour("page"), lineWidth: 1, lineCap: "round" });
  for (const trail of trails) {
    trail.slice(1).forEach((to, i) => {
      const from = trail[i];
      if (!seen(from) || !seen(to) || leaps(projection, from, to)) return;
      pen.globalAlpha = 0.1 + 0.8 * 0.5 ** ((trail.length - 2 - i) / HALF_LIFE);
      pen.beginPath();
      pen.moveTo(from[0], from[1]);
      pen.lineTo(to[0], to[1]);
      pen.stroke();
    });
    if (seen(trail[0])) addDisc(starts, trail[0], END_RADIUS);
    if (seen(trail[trail.length - 1])) addDisc(ends, trail[trail.length - 1], END_RADIUS);
  }
  pen.globalAlpha = 1;
  pen.fill(starts);
  pen.stroke(starts);
  pen.fillStyle = colour("ink");
  pen.fill(ends);
}
