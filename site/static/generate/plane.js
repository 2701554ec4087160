// Two coordinates on ruled axes.

import { colour, font } from "../shell/canvas.js";
import { DEGREE, turnedInto } from "./coordinates.js";
import { goesRound } from "./framing.js";
import { ticksOn } from "./ticks.js";

const MARGIN = { left: 58, right: 18, top: 16, bottom: 42 };
/** Labels on the upright axis take this much more room than numbers. */
const LABEL_ROOM = 30;
/** A shape keeps its proportions unless it is this much longer than wide, as with columns of unlike units. */
export const SLIVER = 10;

/** @implements {Framing} */
export class Plane {
  /**
   * @param {Area} area
   * @param {Extent} across
   * @param {Extent} up
   * @param {number} [aspect] the box's width over its height; by default it fills the area
   */
  constructor(area, across, up, aspect) {
    this.gutter = MARGIN.left + (up.labels || up.isTime ? LABEL_ROOM : 0);
    const room = [area.width - this.gutter - MARGIN.right, area.height - MARGIN.top - MARGIN.bottom];
    this.width = aspect ? Math.min(room[0], room[1] * aspect) : room[0];
    this.height = aspect ? this.width / aspect : room[1];
    this.left = area.left + this.gutter + (room[0] - this.width) / 2;
    this.top = area.top + MARGIN.top + (room[1] - this.height) / 2;
    this.across = across;
    this.up = up;
    this.leap = Math.min(halfTurn(across) * this.width, halfTurn(up) * this.height);
  }

  /**
   * Longitudes and latitudes, in the proportions that the middle of the map has on the ground.
   * @param {Area} area
   * @param {Extent} across
   * @param {Extent} up
   */
  static map(area, across, up) {
    const parallel = goesRound(across) ? 1 : Math.cos(((up.low + up.high) / 2) * DEGREE);
    return new Plane(area, across, up, (parallel * (across.high - across.low)) / (up.high - up.low));
  }

  /**
   * Two coordinates of one unit, of which one is given room so that the shape keeps its proportions.
   * @param {Area} area
   * @param {Extent} across
   * @param {Extent} up
   */
  static shape(area, across, up) {
    const { width, height } = new Plane(area, across, up);
    const pixels = Math.min(width / (across.high - across.low), height / (up.high - up.low));
    return new Plane(area, widened(across, width / pixels), widened(up, height / pixels));
  }

  /**
   * @param {number[]} point
   * @returns {[number, number, number]}
   */
  place([x, y]) {
    return [this.left + this.width * shareOf(this.across, x), this.top + this.height * (1 - shareOf(this.up, y)), 0.5];
  }

  /**
   * The point under a pixel.
   * @param {number} x
   * @param {number} y
   */
  lift(x, y) {
    const { across, up } = this;
    return [
      across.low + ((across.high - across.low) * (x - this.left)) / this.width,
      up.high - ((up.high - up.low) * (y - this.top)) / this.height,
    ];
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
    for (const { value, text } of ticksOn(this.up, this.height / (this.up.labels ? 14 : 36))) {
      const y = this.place([0, value])[1];
      path.rect(this.left, y, this.width, 0);
      pen.fillText(text, this.left - 6, y, this.gutter - 26);
    }
    pen.textAlign = "center";
    const ticks = ticksOn(this.across, this.width / (this.across.isTime ? 60 : 46));
    for (const { value, text } of ticks) {
      const x = this.place([value, 0])[0];
      path.rect(x, this.top, 0, this.height);
      pen.fillText(text, x, bottom + 12, this.width / ticks.length);
    }
    pen.fillText(this.across.name, this.left + this.width / 2, bottom + 29, this.width);
    pen.save();
    pen.translate(this.left - this.gutter + 13, this.top + this.height / 2);
    pen.rotate(-Math.PI / 2);
    pen.fillText(this.up.name, 0, 0, this.height);
    pen.restore();
    Object.assign(pen, { strokeStyle: colour("faint"), lineWidth: 0.6, globalAlpha: 0.2 });
    pen.stroke(path);
    pen.restore();
  }
}

/**
 * How far along an extent a value lies, from 0 to 1.
 * @param {Extent} extent
 * @param {number} value
 */
export function shareOf(extent, value) {
  return (turnedInto(value, extent.turn, extent) - extent.low) / (extent.high - extent.low);
}

/**
 * Half a turn of an angle, as a share of its extent.
 * @param {Extent} extent
 */
function halfTurn({ low, high, turn }) {
  return turn ? (turn.high - turn.low) / 2 / (high - low) : Infinity;
}

/**
 * @param {Extent} extent
 * @param {number} span
 */
function widened(extent, span) {
  const middle = (extent.low + extent.high) / 2;
  return { ...extent, low: middle - span / 2, high: middle + span / 2 };
}
