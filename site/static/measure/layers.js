// The layers of the picture, from the bottom up.

import { colour, ramp } from "../shell/canvas.js";
import { addDisc } from "../shell/drawing.js";
import { range } from "./camera.js";

/** @typedef {CanvasRenderingContext2D} Pen */

const SHADES = 16;
const DOT_SLABS = 6;
const MOST_TUBE_SLABS = 48;
/** @type {Colour[]} */
const CLASS_COLOURS = ["blue", "orange", "green", "pink", "sky", "red", "ink"];

/** @param {number} percent of the tube's colour, over the panel */
function tubeColour(percent) {
  return `color-mix(in oklab, ${colour("sky")} ${percent}%, ${colour("panel")})`;
}

/**
 * Paints the tube's balls in slabs, from back to front. A slab's rims go down some slabs before its
 * faces, so the neighbouring balls cover them, and they show only where the tube passes in front of itself.
 * @param {Pen} pen
 * @param {Camera} camera
 * @param {Marks} marks
 */
export function drawTube(pen, { place, zoom }, { spine = [], radius = 0 }) {
  const lead = 2;
  const balls = spine.map(place);
  const [back, front] = range(balls.map(([, , depth]) => depth));
  const thickness = Math.max(0.6 * radius * zoom, (front - back) / MOST_TUBE_SLABS);
  const slabs = Array.from({ length: Math.floor((front - back) / thickness) + 1 }, () => ({ rims: new Path2D(), faces: new Path2D() }));
  for (const ball of balls) {
    const { rims, faces } = slabs[Math.floor((ball[2] - back) / thickness)];
    addDisc(rims, ball, radius * zoom + 0.5);
    addDisc(faces, ball, Math.max(radius * zoom - 0.5, 0));
  }
  for (let slab = -lead; slab < slabs.length; slab++) {
    pen.fillStyle = tubeColour(75);
    if (slab + lead < slabs.length) pen.fill(slabs[slab + lead].rims);
    pen.fillStyle = tubeColour(20);
    if (slab >= 0) pen.fill(slabs[slab].faces);
  }
}

/** @typedef {{colours: string[], of: (point: number) => number}} Palette the first colours are drawn on top */

/**
 * @param {Scale | null} scale
 * @returns {Palette}
 */
export function byRadius(scale) {
  if (!scale) return { colours: [colour("blue")], of: () => 0 };
  return {
    colours: [colour("faint"), ...Array.from({ length: SHADES + 1 }, (_, shade) => ramp(shade / SHADES))],
    of: (point) => (scale.levels[point] < 0 ? 0 : 1 + Math.round(scale.levels[point] * SHADES)),
  };
}

/** @param {number} count */
export function classColours(count) {
  if (count <= CLASS_COLOURS.length) return CLASS_COLOURS.slice(0, count).map(colour);
  // Neighbouring hues also differ in lightness.
  return Array.from({ length: count }, (_, i) => `oklch(${i % 2 ? 0.74 : 0.56} 0.15 ${(360 * i) / count})`);
}

/**
 * @param {Overview} table
 * @returns {Palette}
 */
export function byClass({ classes, members }) {
  return { colours: [colour("faint"), ...classColours(classes?.length ?? 0)], of: (point) => 1 + (members?.[point] ?? -1) };
}

/**
 * Draws a mesh's edges. Many are fainter than few, so that they never fill the picture.
 * @param {Pen} pen
 * @param {Camera} camera
 * @param {Scene} scene
 */
export function drawWires(pen, { place }, { positions, wires }) {
  if (!wires) return;
  const places = positions.map(place);
  Object.assign(pen, { strokeStyle: colour("faint"), lineWidth: 0.7, globalAlpha: Math.min(0.7, 25 / Math.sqrt(wires.length)) });
  // One path of them all takes far longer to draw.
  for (const [from, to] of wires) {
    pen.beginPath();
    pen.moveTo(places[from][0], places[from][1]);
    pen.lineTo(places[to][0], places[to][1]);
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

/**
 * Draws the points, the far ones smaller and fainter.
 * @param {Pen} pen
 * @param {Camera} camera
 * @param {Scene} scene
 * @param {Palette} palette
 */
export function drawDots(pen, { place, zoom }, { positions, flat }, { colours, of }) {
  const size = Math.min(3.5, Math.max(1, (0.22 * zoom) / Math.sqrt(positions.length) + 0.5));
  const slabs = Array.from({ length: DOT_SLABS + 1 }, () => colours.map(() => /** @type {Position[]} */ ([])));
  positions.map(place).forEach((dot, point) => {
    const nearness = flat ? 1 : Math.min(Math.max((dot[2] / zoom + 1) / 2, 0), 1);
    slabs[Math.round(nearness * DOT_SLABS)][of(point)].push(dot);
  });
  slabs.forEach((slab, index) => {
    const nearness = index / DOT_SLABS;
    pen.globalAlpha = Math.min(0.3 + 0.9 * nearness, 1);
    for (let shade = colours.length - 1; shade >= 0; shade--) {
      pen.fillStyle = colours[shade];
      for (const [x, y] of slab[shade]) {
        pen.beginPath();
        pen.arc(x, y, size * (0.75 + 0.35 * nearness), 0, 2 * Math.PI);
        pen.fill();
      }
    }
  });
  pen.globalAlpha = 1;
}

/** @param {Position[]} corners */
export function polygon(corners) {
  const path = new Path2D();
  for (const [x, y] of corners) path.lineTo(x, y);
  return path;
}

/**
 * Strokes a path in ink, on a halo that keeps it clear of the points.
 * @param {Pen} pen
 * @param {Path2D} path
 * @param {number[]} dashes
 */
function ink(pen, path, dashes = []) {
  pen.setLineDash(dashes);
  Object.assign(pen, { strokeStyle: colour("panel"), lineWidth: 3.2, globalAlpha: 0.7, lineCap: "round" });
  pen.stroke(path);
  Object.assign(pen, { strokeStyle: colour("ink"), lineWidth: 1.4, globalAlpha: 1 });
  pen.stroke(path);
  pen.setLineDash([]);
}

/**
 * @param {Pen} pen
 * @param {Position[]} places
 * @param {Colour} fill
 */
function drawBeads(pen, places, fill, radius = 3.5) {
  const path = new Path2D();
  for (const place of places) addDisc(path, place, radius);
  ink(pen, path);
  pen.fillStyle = colour(fill);
  pen.fill(path);
  pen.stroke(path);
}

/** How each mark is drawn, given its places on the canvas. The key uses the same. */
export const MARKS = {
  /** @type {(pen: Pen, places: Position[]) => void} */
  circle(pen, places) {
    ink(pen, polygon([...places, places[0]]), [3, 4]);
    drawBeads(pen, [places[0]], "ink", 2.5);
  },
  /** @type {(pen: Pen, places: Position[]) => void} */
  pair(pen, places) {
    ink(pen, polygon(places));
    drawBeads(pen, places, "panel");
  },
  /** @type {(pen: Pen, places: Position[], radius?: number) => void} */
  singular(pen, places, radius = 13) {
    const path = new Path2D();
    for (const place of places) addDisc(path, place, radius);
    ink(pen, path);
  },
};
