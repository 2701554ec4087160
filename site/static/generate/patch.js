// Pictures a curvature K as a patch of the bowl or saddle z = √|K| (x² ± y²) / 2, whose curvature at the middle is K.

import { colour } from "../shell/canvas.js";
import { seenFrom } from "../shell/drawing.js";

const RINGS = 7;
const SPOKES = 32;
const look = seenFrom({ yaw: 0.15, pitch: 0.42 });

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} area
 * @param {number} curvature in units of the patch's radius
 * @param {Colour} hue
 */
export function drawPatch(pen, area, curvature, hue) {
  const pixels = Math.min(0.4 * area.width, 0.56 * area.height);
  const bend = Math.sqrt(Math.abs(curvature)) / 2;
  const corner = (/** @type {number} */ ring, /** @type {number} */ spoke) => {
    const [x, y] = [Math.cos, Math.sin].map((wave) => (ring / RINGS) * wave((2 * Math.PI * spoke) / SPOKES));
    return look([x, y, bend * (curvature > 0 ? 0.7 - x * x - y * y : x * x - y * y)]);
  };
  const tiles = Array.from({ length: RINGS * SPOKES }, (_, i) => {
    const [ring, spoke] = [i % RINGS, Math.floor(i / RINGS)];
    return [corner(ring, spoke), corner(ring + 1, spoke), corner(ring + 1, spoke + 1), corner(ring, spoke + 1)];
  });
  const nearness = (/** @type {number[][]} */ tile) => (tile[0][2] + tile[2][2]) / 2;
  Object.assign(pen, { strokeStyle: colour(hue), lineWidth: 0.6, lineJoin: "round" });
  for (const tile of tiles.sort((a, b) => nearness(a) - nearness(b))) {
    pen.beginPath();
    for (const [right, down] of tile) pen.lineTo(area.left + area.width / 2 + pixels * right, area.top + area.height / 2 + pixels * down);
    pen.closePath();
    pen.fillStyle = `color-mix(in oklab, ${colour("page")}, ${colour(hue)} ${Math.round(20 + 16 * nearness(tile))}%)`;
    pen.fill();
    pen.stroke();
  }
}
