// A globe in orthographic projection. Places are longitude and latitude, in degrees.

import { colour, font } from "../shell/canvas.js";
import { DEGREE } from "./coordinates.js";

const GRATICULE = 30;

/** @implements {Projection} */
export class Globe {
  opaque = true;

  /**
   * @param {Area} area
   * @param {{yaw: number, pitch: number}} turn the longitude that faces the viewer is -yaw, and the latitude is pitch
   */
  constructor({ left, top, width, height }, { yaw, pitch }) {
    this.x = left + width / 2;
    this.y = top + height / 2;
    this.radius = 0.47 * Math.min(width, height);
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
    return [this.x + this.radius * ring * Math.sin(east), this.y - this.radius * (north * this.cos - front * this.sin), north * this.sin + front * this.cos];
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
    path.arc(this.x, this.y, this.radius, 0, 2 * Math.PI);
    return path;
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawGuides(pen) {
    const path = this.outline();
    for (let longitude = -180; longitude < 180; longitude += GRATICULE) this.#trace(path, (t) => [longitude, 180 * t - 90]);
    for (let latitude = GRATICULE - 90; latitude < 90; latitude += GRATICULE) this.#trace(path, (t) => [360 * t, latitude]);
    pen.save();
    Object.assign(pen, { strokeStyle: colour("faint"), fillStyle: colour("faint"), lineWidth: 0.75, globalAlpha: 0.35, font: font(10) });
    pen.stroke(path);
    pen.globalAlpha = 1;
    const meridian = GRATICULE * Math.round(-this.yaw / DEGREE / GRATICULE);
    for (let longitude = 180; longitude > -180; longitude -= GRATICULE) this.#label(pen, [longitude, 0], bearing(longitude, "W", "E"));
    for (const latitude of [-60, -30, 30, 60]) this.#label(pen, [meridian, latitude], bearing(latitude, "S", "N"));
    pen.restore();
  }

  /**
   * @param {Path2D} path
   * @param {(share: number) => number[]} curve
   */
  #trace(path, curve) {
    const pieces = 120;
    for (let i = 0, seen = false; i <= pieces; i++) {
      const [x, y, nearness] = this.place(curve(i / pieces));
      if (seen && nearness >= 0) path.lineTo(x, y);
      else path.moveTo(x, y);
      seen = nearness >= 0;
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number[]} place
   * @param {string} text
   */
  #label(pen, place, text) {
    const [x, y, nearness] = this.place(place);
    if (nearness > 0.55) pen.fillText(text, x + 3, y - 4);
  }
}

/**
 * @param {number} degrees
 * @param {string} negative
 * @param {string} positive
 */
function bearing(degrees, negative, positive) {
  return `${Math.abs(degrees)}°${degrees % 180 === 0 ? "" : degrees < 0 ? negative : positive}`;
}
