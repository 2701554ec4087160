// Three coordinates, seen from a direction that can be turned.

import { colour, font } from "../shell/canvas.js";
import { seenFrom } from "../shell/drawing.js";

/** @implements {Projection} */
export class Solid {
  /**
   * @param {Area} area
   * @param {Extent[]} extents
   * @param {{yaw: number, pitch: number}} turn
   */
  constructor(area, extents, turn) {
    const halves = extents.map(({ low, high }) => (high - low) / 2);
    this.area = area;
    this.names = extents.map(({ name }) => name);
    this.middle = extents.map(({ low, high }) => (low + high) / 2);
    this.half = Math.max(...halves);
    // A flat shape takes less height than width, and so can be drawn larger.
    this.pixels = Math.min(0.42 * area.width, (0.42 * area.height) / Math.max(0.75, Math.min(...halves) / this.half));
    this.look = seenFrom(turn);
  }

  /**
   * @param {number[]} point
   * @returns {[number, number, number]}
   */
  place(point) {
    const [right, down, nearness] = this.look(point.map((value, i) => (value - this.middle[i]) / this.half));
    return [this.area.width / 2 + right * this.pixels, this.area.top + this.area.height / 2 + down * this.pixels, nearness];
  }

  outline() {
    const path = new Path2D();
    path.rect(0, 0, this.area.width, this.area.top + this.area.height);
    return path;
  }

  /**
   * Draws the axes' directions in a corner.
   * @param {CanvasRenderingContext2D} pen
   */
  drawGuides(pen) {
    const [x, y, length] = [42, 46, 22];
    pen.save();
    Object.assign(pen, { strokeStyle: colour("faint"), fillStyle: colour("faint"), font: font(10), textBaseline: "middle" });
    pen.beginPath();
    this.names.forEach((name, axis) => {
      const [right, down] = this.look([0, 1, 2].map((i) => Number(i === axis)));
      pen.moveTo(x, y);
      pen.lineTo(x + length * right, y + length * down);
      pen.fillText(name, Math.max(4, x + (length + 8) * right - 5), y + (length + 8) * down);
    });
    pen.stroke();
    pen.restore();
  }
}
