// How the chosen model's points are looked at. All pictures share one viewpoint, so that they turn together and compare.

import { onTurn, surface } from "../shell/canvas.js";
import { cellReader, columnNames, DEGREE, isAngular, isGlobe, mapReader } from "./coordinates.js";
import { Globe } from "./globe.js";
import { Plane } from "./plane.js";
import { Solid } from "./solid.js";

/** The share of the samples, at each end of a coordinate, that may fall outside the picture. */
const STRAYS = 0.002;

class Viewpoint {
  /** @type {ModelInfo | undefined} */
  model;
  /** @type {"images" | "globe" | "plane" | "solid"} */
  kind = "images";
  /** @type {Table} The samples that the pictures are framed on. */
  samples = [];
  /** @type {(sample: number[], index: number) => number[]} A sample's coordinates in the picture. */
  read = (sample) => sample;
  turn = { yaw: 0, pitch: 0 };
  /** @type {string[]} */
  #names = [];
  /** @type {Extent[]} */
  #extents = [];
  /** @type {Map<HTMLCanvasElement, () => void>} */
  #redraws = new Map();

  /**
   * Keeps a canvas drawn from this viewpoint, and lets it be turned there.
   * @param {HTMLCanvasElement} canvas
   * @param {(pen: CanvasRenderingContext2D, area: Area) => void} draw
   */
  attach(canvas, draw) {
    const redraw = surface(canvas, (pen, width, height) => draw(pen, { left: 0, top: 0, width, height }));
    this.#redraws.set(canvas, redraw);
    onTurn(canvas, (right, down) => {
      this.turn = { yaw: this.turn.yaw + right, pitch: Math.min(Math.PI / 2, Math.max(-Math.PI / 2, this.turn.pitch + down)) };
      this.#redraw();
    });
    return redraw;
  }

  /**
   * @param {ModelInfo} model
   * @param {number[]} columns two or three to show, counted from 0
   * @param {boolean} flat whether a sphere is shown as a map
   */
  look(model, columns, flat) {
    if (model !== this.model) {
      this.samples = [];
      this.turn = isGlobe(model) ? { yaw: -135 * DEGREE, pitch: 15 * DEGREE } : { yaw: 0.5, pitch: 0.75 };
    }
    this.model = model;
    if (isGlobe(model)) {
      [this.kind, this.read, this.#names] = [flat ? "plane" : "globe", mapReader(model), ["longitude (°)", "latitude (°)"]];
    } else if (columns.length < 2) {
      const [column = 0] = columns;
      const cell = cellReader(model, column);
      [this.kind, this.read, this.#names] = ["plane", (sample, index) => [cell(sample), index + 1], [columnNames(model)[column], "sample"]];
    } else {
      const names = columnNames(model);
      this.kind = model.image ? "images" : columns.length === 3 ? "solid" : "plane";
      const cells = columns.map((column) => cellReader(model, column));
      this.read = (sample) => cells.map((cell) => cell(sample));
      this.#names = columns.map((column) => names[column]);
    }
    const turnable = this.kind === "globe" || this.kind === "solid";
    for (const canvas of this.#redraws.keys()) canvas.tabIndex = canvas.classList.toggle("turnable", turnable) ? 0 : -1;
    this.frame(this.samples);
  }

  /** @param {Table} samples */
  frame(samples) {
    this.samples = samples;
    const points = this.kind === "images" ? [] : samples.map(this.read);
    this.#extents = this.#names.map((name, i) => ({ name, ...range(points.map((point) => point[i])) }));
    this.#redraw();
  }

  /** Turns a globe to its samples, if nearly all lie out of sight. */
  faceSamples() {
    if (this.kind !== "globe") return;
    const globe = new Globe({ left: 0, top: 0, width: 1, height: 1 }, this.turn);
    const places = this.samples.map(this.read);
    const hidden = places.filter((place) => globe.place(place)[2] < 0.3);
    if (hidden.length > 0.8 * places.length) this.turn = { yaw: -hidden[0][0] * DEGREE, pitch: hidden[0][1] * DEGREE };
    this.#redraw();
  }

  /** @param {Area} area */
  project(area) {
    if (this.kind === "globe") return new Globe(area, this.turn);
    if (this.kind === "solid") return new Solid(area, this.#extents, this.turn);
    const [model, [across, up]] = [this.model, this.#extents];
    if (!model || model.dimension === 1 || model.types) return new Plane(area, across, up, "chart");
    if (!isGlobe(model)) return new Plane(area, across, up, isAngular(model) ? "map" : "shape");
    // Places in one region get a close-up.
    if (across.high - across.low < 180) return new Plane(area, across, up, "shape");
    return new Plane(area, { ...across, low: -180, high: 180 }, { ...up, low: -90, high: 90 }, "map");
  }

  #redraw() {
    for (const redraw of this.#redraws.values()) redraw();
  }
}

/**
 * A range that holds nearly all of some values, with a margin. It is never empty.
 * @param {number[]} values
 */
function range(values) {
  const sorted = Float64Array.from(values).sort();
  const strays = Math.floor(STRAYS * sorted.length);
  const [low, high] = [sorted.at(strays) ?? 0, sorted.at(-1 - strays) ?? 0];
  const margin = Math.max(0.04 * (high - low), 1e-9 * Math.abs(high)) || 1;
  return { low: low - margin, high: high + margin };
}

export const viewpoint = new Viewpoint();
