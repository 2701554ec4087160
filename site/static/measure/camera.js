// Cameras take a scene's positions to the canvas: pixels right, down, and towards the viewer.

import { seenFrom } from "../shell/drawing.js";

/** The room that the key takes above the scene, and the legend below it. */
const MARGIN = { top: 34, bottom: 44, side: 14 };

/** The drawing pad is this many units wide, with its origin in the middle. */
export const PAD_WIDTH = 10;

/**
 * Fits a flat scene and its tube to the canvas.
 * @param {Scene} scene
 * @param {number} padding in the scene's units
 * @param {number} width
 * @param {number} height
 */
export function flatCamera({ positions }, padding, width, height) {
  const bulk = positions.filter(([x, y]) => Math.hypot(x, y) <= 1.001);
  const [[left, right], [bottom, top]] = [0, 1].map((axis) => range(bulk.map((position) => position[axis])));
  const room = roomIn(width, height);
  const zoom = Math.min(room.width / (right - left + 2 * padding), room.height / (top - bottom + 2 * padding));
  return planar(zoom, room.x - (zoom * (left + right)) / 2, room.y + (zoom * (bottom + top)) / 2);
}

/**
 * Shows a scene just where it was drawn on the pad.
 * @param {Pick<Scene, "unit" | "origin">} scene
 * @param {number} width
 * @param {number} height
 */
export function padCamera({ unit, origin: [x, y] }, width, height) {
  const zoom = (unit * width) / PAD_WIDTH;
  return planar(zoom, width / 2 - zoom * x, height / 2 + zoom * y);
}

/**
 * Fits the unit ball and its tube to the canvas, so that the scene keeps its size as it turns.
 * @param {{yaw: number, pitch: number}} turn
 * @param {number} padding
 * @param {number} width
 * @param {number} height
 * @returns {Camera}
 */
export function solidCamera(turn, padding, width, height) {
  const room = roomIn(width, height);
  // Few shapes reach the ball's top and bottom, and those that do may slip under the key.
  const zoom = Math.min(room.width, room.height + MARGIN.top + MARGIN.bottom / 2) / (2 + 2 * padding);
  const look = seenFrom(turn);
  return {
    zoom,
    place(position) {
      const [right, down, nearness] = look(position);
      return [room.x + right * zoom, room.y + down * zoom, nearness * zoom];
    },
  };
}

/**
 * @param {number} zoom
 * @param {number} right the place of the scene's centre
 * @param {number} down
 * @returns {Camera}
 */
function planar(zoom, right, down) {
  return { zoom, place: ([x, y]) => [right + zoom * x, down - zoom * y, 0] };
}

/**
 * @param {number} width
 * @param {number} height
 */
function roomIn(width, height) {
  return { x: width / 2, y: (height + MARGIN.top - MARGIN.bottom) / 2, width: width - 2 * MARGIN.side, height: height - MARGIN.top - MARGIN.bottom };
}

/** @param {number[]} values */
export function range(values) {
  return [values.reduce((a, b) => Math.min(a, b), Infinity), values.reduce((a, b) => Math.max(a, b), -Infinity)];
}
