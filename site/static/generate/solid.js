// Three coordinates, seen from a direction that can be turned.

import { colour, font } from "../shell/canvas.js";
import { seenFrom } from "../shell/drawing.js";
import { turnedInto } from "./coordinates.js";
import { ticksOn } from "./ticks.js";

/** @implements {Framing} */
export class Solid {
  /**
   * @param {Area} area
   * @param {Extent[]} extents
   * @param {{yaw: number, pitch: number}} turn
   * @param {boolean} stretched whether each axis has a scale of its own, and the points fill a cube
   */
  constructor(area, extents, turn, stretched) {
    const halves = extents.map(({ low, high }) => (high - low) / 2);
    const widest = Math.max(...halves);
    this.area = area;
    this.extents = extents;
    this.stretched = stretched;
    this.halves = stretched ? halves : halves.map(() => widest);
    // A flat shape takes less height than width, and so can be drawn larger. A cube needs room for its corners and ticks.
    this.pixels = Math.min(0.42 * area.width, (0.42 * area.height) / Math.max(0.75, Math.min(...halves) / widest));
    if (stretched) this.pixels = Math.min(0.24 * area.width, 0.26 * area.height);
    // Noise has one unit, so on the way it throws a narrow column far out of the cube.
    this.leap = stretched ? 2 * this.pixels : Infinity;
    this.look = seenFrom(turn);
  }

  /** @param {number[]} point */
  place(point) {
    return this.#placeInCube(point.map((value, axis) => this.#inCube(value, axis)));
  }

  outline() {
    const path = new Path2D();
    path.rect(0, 0, this.area.width, this.area.top + this.area.height);
    return path;
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawGuides(pen) {
    pen.save();
    Object.assign(pen, { strokeStyle: colour("faint"), fillStyle: colour("faint"), font: font(10), textBaseline: "middle" });
    pen.beginPath();
    for (const axis of this.extents.keys()) {
      if (this.stretched) this.#drawEdges(pen, axis);
      else this.#drawDirection(pen, axis);
    }
    pen.globalAlpha = this.stretched ? 0.3 : 1;
    pen.stroke();
    pen.restore();
  }

  /**
   * @param {number} value
   * @param {number} axis
   */
  #inCube(value, axis) {
    const extent = this.extents[axis];
    return (turnedInto(value, extent.turn, extent) - (extent.low + extent.high) / 2) / this.halves[axis];
  }

  /**
   * @param {number[]} point from -1 to 1
   * @returns {[number, number, number]}
   */
  #placeInCube(point) {
    const [right, down, nearness] = this.look(point);
    return [this.area.width / 2 + right * this.pixels, this.area.top + this.area.height / 2 + down * this.pixels, nearness];
  }

  /**
   * Draws an axis's direction in a corner.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} axis
   */
  #drawDirection(pen, axis) {
    const [x, y, length] = [42, 46, 22];
    const [right, down] = this.look([0, 1, 2].map((i) => Number(i === axis)));
    pen.moveTo(x, y);
    pen.lineTo(x + length * right, y + length * down);
    pen.fillText(this.extents[axis].name, Math.max(4, x + (length + 8) * right - 5), y + (length + 8) * down);
  }

  /**
   * Draws the cube's four edges along an axis, and its ticks beside the lowest, or for the upright axis the leftmost.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} axis
   */
  #drawEdges(pen, axis) {
    const spot = (/** @type {number[]} */ edge, along = 0, out = 1) =>
      this.#placeInCube(edge.map((side) => side * out).toSpliced(axis, 0, along));
    const edges = [[-1, -1], [-1, 1], [1, -1], [1, 1]];
    for (const edge of edges) {
      const [from, to] = [spot(edge, -1), spot(edge, 1)];
      pen.moveTo(from[0], from[1]);
      pen.lineTo(to[0], to[1]);
    }
    const outward = (/** @type {number[]} */ edge) => (axis === 2 ? -spot(edge)[0] : spot(edge)[1]);
    const outer = edges.reduce((best, edge) => (outward(edge) > outward(best) ? edge : best));
    pen.textAlign = "center";
    for (const { value, text } of ticksOn(this.extents[axis], 4)) {
      const [x, y] = spot(outer, this.#inCube(value, axis), 1.15);
      pen.fillText(text, x, y);
    }
    const [x, y] = axis === 2 ? spot(outer, 1.3, 1.1) : spot(outer, 0, 1.45);
    const { name } = this.extents[axis];
    const half = pen.measureText(name).width / 2 + 4;
    pen.fillText(name, Math.min(Math.max(x, half), this.area.width - half), y);
  }
}
