// Small pieces of pictures that the views share.

import { colour, font } from "./canvas.js";

/**
 * Looks at three coordinates from a direction.
 * @param {{yaw: number, pitch: number}} turn
 * @returns {(point: number[]) => [number, number, number]} right, down, and towards the viewer
 */
export function seenFrom({ yaw, pitch }) {
  const [sinYaw, cosYaw, sinPitch, cosPitch] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
  return ([x, y, z]) => {
    const away = x * sinYaw + y * cosYaw;
    return [x * cosYaw - y * sinYaw, -z * cosPitch - away * sinPitch, z * sinPitch - away * cosPitch];
  };
}

/**
 * The smallest round length that is not below least.
 * @param {number} least
 */
export function roundGap(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * The multiples of a gap in a range.
 * @param {number} low
 * @param {number} high
 * @param {number} gap
 */
export function multiples(low, high, gap) {
  const first = Math.ceil(low / gap - 1e-9);
  return Array.from({ length: Math.floor(high / gap + 1e-9) - first + 1 }, (_, i) => (first + i) * gap);
}

/**
 * @param {Path2D} path
 * @param {number[]} centre
 * @param {number} radius
 */
export function addDisc(path, [x, y], radius) {
  path.moveTo(x + radius, y);
  path.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * Writes on a scene, with a halo that keeps the text clear of what lies under it.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {CanvasTextAlign} textAlign
 * @param {{paint?: Colour, pixels?: number}} style
 */
export function write(pen, text, x, y, textAlign, { paint = "faint", pixels = 12 } = {}) {
  Object.assign(pen, { font: font(pixels, paint === "ink" ? 550 : 400), textAlign, textBaseline: "middle", fillStyle: colour(paint) });
  Object.assign(pen, { strokeStyle: colour("panel"), lineWidth: 5, lineJoin: "round" });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}
