// Two coordinates on ruled axes.

import { colour, font } from "../shell/canvas.js";
import { multiples, roundGap } from "../shell/drawing.js";

const MARGIN = { left: 58, right: 18, top: 16, bottom: 42 };
/** A shape keeps its proportions unless it is this much longer than wide, as with columns of unlike units. */
const SLIVER = 10;

/** @implements {Projection} */
export class Plane {
  /**
   * @param {Area} area
   * @param {Extent} across
   * @param {Extent} up
   * @param {"map" | "shape" | "chart"} kind a map wraps round at its edges, a shape is given room round it, and a chart is stretched
   */
  constructor(area, across, up, kind) {
    const room = [area.width - MARGIN.left - MARGIN.right, area.height - MARGIN.top - MARGIN.bottom];
    const spans = [across.high - across.low, up.high - up.low];
    const pixels = Math.min(room[0] / spans[0], room[1] / spans[1]);
    const proportional = kind === "shape" && Math.max(...spans) < SLIVER * Math.min(...spans);
    this.width = kind === "map" ? spans[0] * pixels : room[0];
    this.height = kind === "map" ? spans[1] * pixels : room[1];
    this.left = area.left + MARGIN.left + (room[0] - this.width) / 2;
    this.top = area.top + MARGIN.top + (room[1] - this.height) / 2;
    this.across = proportional ? widened(across, room[0] / pixels) : across;
    this.up = proportional ? widened(up, room[1] / pixels) : up;
    this.leap = kind === "map" ? Math.min(this.width, this.height) / 2 : Infinity;
  }

  /**
   * @param {number[]} point
   * @returns {[number, number, number]}
   */
  place([x, y]) {
    const { across, up } = this;
    return [this.left + (this.width * (x - across.low)) / (across.high - across.low), this.top + (this.height * (up.high - y)) / (up.high - up.low), 0.5];
  }

  /**
   * The point under a pixel.
   * @param {number} x
   * @param {number} y
   */
  lift(x, y) {
    const { across, up } = this;
    return [across.low + ((across.high - across.low) * (x - this.left)) / this.width, up.high - ((up.high - up.low) * (y - this.top)) / this.height];
  }

  outline() {
    const path = new Path2D();
    path.rect(this.left, this.top, this.width, this.height);
    return path;
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawGuides(pen) {
    const [path, bottom] = [this.outline(), this.top + this.height];
    pen.save();
    Object.assign(pen, { fillStyle: colour("faint"), font: font(11), textAlign: "right", textBaseline: "middle" });
    for (const value of ticks(this.up, this.height / 45)) {
      const y = this.place([0, value])[1];
      path.rect(this.left, y, this.width, 0);
      pen.fillText(signed(value), this.left - 6, y, MARGIN.left - 26);
    }
    pen.textAlign = "center";
    for (const value of ticks(this.across, this.width / 60)) {
      const x = this.place([value, 0])[0];
      path.rect(x, this.top, 0, this.height);
      pen.fillText(signed(value), x, bottom + 12);
    }
    pen.fillText(this.across.name, this.left + this.width / 2, bottom + 29, this.width);
    pen.save();
    pen.translate(this.left - MARGIN.left + 13, this.top + this.height / 2);
    pen.rotate(-Math.PI / 2);
    pen.fillText(this.up.name, 0, 0, this.height);
    pen.restore();
    Object.assign(pen, { strokeStyle: colour("faint"), lineWidth: 0.75, globalAlpha: 0.3 });
    pen.stroke(path);
    pen.restore();
  }
}

/**
 * @param {Extent} extent
 * @param {number} span
 */
function widened({ name, low, high }, span) {
  return { name, low: (low + high - span) / 2, high: (low + high + span) / 2 };
}

/**
 * Round values in a range.
 * @param {{low: number, high: number}} range
 * @param {number} most
 */
export function ticks({ low, high }, most) {
  return multiples(low, high, roundGap((high - low) / Math.max(most, 2)));
}

/**
 * Writes a number with a true minus sign.
 * @param {number} value
 */
export function signed(value, digits = 12) {
  return String(Number(value.toPrecision(digits))).replace("-", "−");
}
