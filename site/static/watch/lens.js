// Where the scene's places fall on the canvas.

import { valueAt } from "./footage.js";

const MARGIN = 24;
// Nearly all of the noise lies within this many standard deviations.
const NOISE_REACH = 2.7;

/**
 * Whether the picture's height is a distance from the shape's plane, and not a coordinate.
 * @param {Footage} footage
 */
export function isLifted({ sketch, experiment }) {
  return sketch.planar && experiment.ambient > 3;
}

/**
 * Fits the tube and the noise into the canvas, and closes in as the noise shrinks.
 * @param {Footage} footage
 * @param {number} step
 * @param {{yaw: number, pitch: number}} turn
 * @param {number} width
 * @param {number} height
 * @returns {Lens}
 */
export function focus(footage, step, turn, width, height) {
  const { sketch, experiment, films } = footage;
  const { yaw, pitch } = experiment.ambient > 2 ? turn : { yaw: 0, pitch: Math.PI / 2 };
  const [x, y, sin, cos] = [Math.cos(yaw), Math.sin(yaw), Math.sin(pitch), Math.cos(pitch)];
  // Following the noise only part of the way lets it be seen to fall. However late the start, it begins at full width.
  const noise = 0.4 + (0.6 * valueAt(films[0], films[0].noise, step)) / films[0].noise[0];
  const depth = sketch.core.flat().reduce((most, place) => Math.max(most, Math.abs(place[0] * y + place[1] * x)), 0);
  const tube = depth * sin + sketch.thickness + 0.25;
  const below = isLifted(footage) ? tube : Math.max(tube, NOISE_REACH * noise);
  const above = isLifted(footage) ? Math.max(tube, noise * (Math.sqrt(experiment.ambient - 2) * cos + 2.2)) : below;
  const across = Math.max(1.04 * sketch.extent, NOISE_REACH * noise, 1.6);
  const unit = Math.min((height - 2 * MARGIN) / (above + below), (width - MARGIN) / (2 * across));
  const centre = /** @type {[number, number]} */ ([width / 2, height / 2 + (unit * (above - below)) / 2]);
  return { centre, unit, right: [unit * x, -unit * y], down: [-unit * y * sin, -unit * x * sin, -unit * cos], near: [-y * cos, -x * cos, sin] };
}

/**
 * @param {Lens} lens
 * @param {number} x
 * @param {number} y
 * @param {number} z
 * @returns {[number, number]}
 */
export function pixel({ centre, right, down }, x, y, z) {
  return [centre[0] + x * right[0] + y * right[1], centre[1] + x * down[0] + y * down[1] + z * down[2]];
}
