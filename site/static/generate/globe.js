// A globe in orthographic projection. Places are longitude and latitude, in degrees.

import { colour, font } from "../shell/canvas.js";
import { multiples, roundGap } from "../shell/drawing.js";
import { traceLine } from "./coasts.js";
import { DEGREE } from "./coordinates.js";

const GRATICULE = 30;
const PIECES = 120;

/** @implements {Framing} */
export class Globe {
  opaque = true;

  /**
   * @param {Area} area
   * @param {{yaw: number, pitch: number}} turn the longitude that faces the viewer is -yaw, and the latitude is pitch
   * @param {number} reach the degrees from the middle of the picture to its rim, which are fewer for the cap round a pole
   */
  constructor({ left, top, width, height }, { yaw, pitch }, reach = 90) {
    this.x = left + width / 2;
    this.y = top + height / 2;
    this.reach = reach;
    this.rim = 0.47 * Math.min(width, height);
    this.radius = this.rim / Math.sin(reach * DEGREE);
    this.yaw = yaw;
    this.sin = Math.sin(pitch);
    this.cos = Math.cos(pitch);
  }

  /**
   * @param {number[]} place
   * @returns {[number, number, number]}
   */
  place([longitude, latitude]) {
    const [ring, north, east] = [Math.cos(latitude * DEGREE), Math.sin(latitude * DEGREE), longitude * DEGREE + this.yaw];
    const front = ring * Math.cos(east);
    const [right, up] = [ring * Math.sin(east), north * this.cos - front * this.sin];
    return [this.x + this.radius * right, this.y - this.radius * up, north * this.sin + front * this.cos];
  }

  /**
   * The place under a pixel. One beyond the rim gets a place on the rim.
   * @param {number} x
   * @param {number} y
   */
  lift(x, y) {
    const right = (x - this.x) / this.radius;
    const up = (this.y - y) / this.radius;
    const near = Math.sqrt(Math.max(0, 1 - right * right - up * up));
    const north = Math.min(1, Math.max(-1, up * this.cos + near * this.sin));
    return [(Math.atan2(right, near * this.cos - up * this.sin) - this.yaw) / DEGREE, Math.asin(north) / DEGREE];
  }

  outline() {
    const path = new Path2D();
    path.arc(this.x, this.y, this.rim, 0, 2 * Math.PI);
    return path;
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawGuides(pen) {
    const path = this.outline();
    const isCap = this.reach < 90;
    const pole = Math.sign(this.sin);
    const meridians = multiples(GRATICULE - 180, 180, GRATICULE);
    const parallels = isCap
      ? multiples(90 - 0.8 * this.reach, 90 - 0.1 * this.reach, roundGap(this.reach / 5)).map((latitude) => pole * latitude)
      : multiples(GRATICULE - 90, 90 - GRATICULE, GRATICULE);
    const shares = multiples(0, 1, 1 / PIECES);
    for (const longitude of meridians) traceLine(path, this, shares.map((share) => [longitude, 180 * share - 90]));
    for (const latitude of parallels) traceLine(path, this, shares.map((share) => [360 * share, latitude]));
    pen.save();
    Object.assign(pen, { strokeStyle: colour("faint"), fillStyle: colour("faint"), lineWidth: 0.75, font: font(10) });
    const facing = GRATICULE * Math.round(-this.yaw / DEGREE / GRATICULE);
    const ring = isCap ? pole * (90 - 0.9 * this.reach) : 0;
    for (const longitude of meridians) this.#label(pen, [longitude, ring], bearing(longitude, "W", "E"));
    for (const latitude of parallels.filter(Boolean)) this.#label(pen, [facing, latitude], bearing(latitude, "S", "N"));
    pen.globalAlpha = 0.35;
    pen.clip(this.outline());
    pen.stroke(path);
    pen.restore();
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number[]} place
   * @param {string} text
   */
  #label(pen, place, text) {
    const [x, y, nearness] = this.place(place);
    if (nearness > 0.55 || this.reach < 90) pen.fillText(text, x + 3, y - 4);
  }
}

/**
 * @param {number} degrees
 * @param {string} negative
 * @param {string} positive
 */
function bearing(degrees, negative, positive) {
  return `${Number(Math.abs(degrees).toPrecision(10))}°${degrees % 180 === 0 ? "" : degrees < 0 ? negative : positive}`;
}
