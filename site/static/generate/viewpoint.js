// How the chosen model's points are looked at. All pictures share one viewpoint, so that they turn together and compare.

import { onTurn, surface } from "../shell/canvas.js";
import { outlinesIn } from "./coasts.js";
import { axesOf, columnNames, DEGREE, isBareSphere, labelReader, placeOf, typeOf } from "./coordinates.js";
import { frameGrid, framePoints, goesRound, WORLD } from "./framing.js";
import { Globe } from "./globe.js";
import { Plane, SLIVER } from "./plane.js";
import { Solid } from "./solid.js";

/** The names of a point cloud's coordinates, which share one unit. */
const COORDINATE = /^([xyz]|(x|z|dim|pc)_?\d+)$/i;

class Viewpoint {
  /** @type {ModelInfo | undefined} */
  model;
  /** @type {"images" | "globe" | "cap" | "plane" | "solid"} */
  kind = "images";
  /** @type {Table} The samples that the pictures are framed on, unless there is a density. */
  samples = [];
  /** @type {Extent[]} */
  extents = [];
  /** @type {Outline[]} */
  outlines = [];
  /** @type {{name: string, labels: string[], read: (sample: number[]) => number} | undefined} The column that colours the dots. */
  groups;
  /** Whether the axes are a longitude and a latitude. */
  onSphere = false;
  /** Whether all of that sphere is in the frame. */
  isWorld = false;
  turn = { yaw: 0, pitch: 0 };
  onFrame = () => {};
  /** @type {ColumnAxis[]} */
  #axes = [];
  /** @type {Look} */
  #look = { columns: [], flat: false };
  /** @type {DensityGrid | undefined} */
  #grid;
  #settled = false;
  #outlined = "";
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
   * A sample's coordinates in the picture.
   * @param {number[]} sample
   * @param {number} index
   */
  read = (sample, index) => this.#axes.map((axis) => axis.read(sample, index));

  /**
   * @param {ModelInfo} model
   * @param {Look} look
   */
  look(model, look) {
    const { columns, colour } = look;
    const onSphere = isBareSphere(model) || placeOf(model, columns) !== undefined;
    if (model !== this.model) this.samples = [];
    if (model !== this.model || onSphere !== this.onSphere) {
      this.turn = onSphere ? { yaw: -135 * DEGREE, pitch: 15 * DEGREE } : { yaw: 0.5, pitch: 0.75 };
    }
    if (model !== this.model || String(columns) !== String(this.#look.columns)) this.#grid = undefined;
    this.model = model;
    this.onSphere = onSphere;
    this.#look = look;
    this.#axes = model.image ? [] : axesOf(model, columns);
    this.groups = colour === undefined ? undefined : groupsOf(model, colour);
    this.#frame();
  }

  /**
   * @param {Table} samples
   * @param {boolean} settled whether they have come to rest
   */
  frame(samples, settled) {
    this.samples = samples;
    this.#settled = settled;
    this.#frame();
    if (settled) this.#faceSamples();
  }

  /**
   * Has every picture take the axes of a density, or with none, those of the samples again.
   * @param {DensityGrid | undefined} grid
   */
  frameDensity(grid) {
    this.#grid = grid;
    this.#frame();
  }

  get framedByDensity() {
    return this.#grid !== undefined;
  }

  /**
   * @param {Area} area
   * @returns {Framing}
   */
  project(area) {
    const [across, up] = this.extents;
    if (this.kind === "globe") return new Globe(area, this.turn);
    if (this.kind === "cap") return new Globe(area, { yaw: 0, pitch: Math.sign(up.low) * 90 * DEGREE }, up.high - up.low);
    if (this.kind === "solid") return new Solid(area, this.extents, this.turn, this.#unlikeUnits());
    if (this.onSphere) return Plane.map(area, across, up);
    if (goesRound(across) && goesRound(up)) return new Plane(area, across, up, 1);
    const isShape = !this.#grid && this.model?.dimension !== 1 && !across.turn && !up.turn && !this.#unlikeUnits();
    return isShape ? Plane.shape(area, across, up) : new Plane(area, across, up);
  }

  /** Whether each axis needs a scale of its own. A flat shape whose columns are named as coordinates stays flat. */
  #unlikeUnits() {
    const [widest, next, ...rest] = this.extents.map(({ low, high }) => high - low).sort((a, b) => b - a);
    const named = this.extents.some(({ name }) => !COORDINATE.test(name));
    return Boolean(this.model?.types) || widest > SLIVER * Math.min(next, ...(named ? rest : []));
  }

  #frame() {
    const points = this.samples.map(this.read);
    this.extents = this.#grid ? frameGrid(this.#axes, this.#grid) : framePoints(this.#axes, points, this.onSphere);
    this.isWorld = this.onSphere && goesRound(this.extents[0]) && !isCap(this.extents[1]);
    this.kind = this.#chooseKind();
    const turnable = this.kind === "globe" || this.kind === "solid";
    for (const canvas of this.#redraws.keys()) canvas.tabIndex = canvas.classList.toggle("turnable", turnable) ? 0 : -1;
    void this.#outline();
    this.onFrame();
    this.#redraw();
  }

  #chooseKind() {
    if (this.extents.length === 0) return "images";
    if (this.extents.length === 3) return "solid";
    if (this.isWorld) return this.#look.flat ? "plane" : "globe";
    return this.onSphere && goesRound(this.extents[0]) ? "cap" : "plane";
  }

  /** Particles on their way change the frame all the time, so outlines wait until they rest. */
  async #outline() {
    const onEarth = this.model && placeOf(this.model, this.#look.columns);
    const framed = this.#grid !== undefined || (this.#settled && this.samples.length > 0);
    const shown = this.isWorld ? WORLD : this.extents;
    const wanted = onEarth && (framed || this.isWorld) ? String(shown.flatMap(({ low, high }) => [low, high])) : "";
    if (wanted === this.#outlined) return;
    this.#outlined = wanted;
    this.outlines = [];
    const outlines = wanted ? await outlinesIn(shown) : [];
    if (wanted !== this.#outlined) return;
    this.outlines = outlines;
    // Where they could not be fetched, the next frame tries again.
    if (outlines.length === 0) this.#outlined = "";
    this.#redraw();
  }

  /** Turns a globe to its samples, if nearly all lie out of sight. */
  #faceSamples() {
    if (this.kind !== "globe") return;
    const globe = new Globe({ left: 0, top: 0, width: 1, height: 1 }, this.turn);
    const places = this.samples.map(this.read);
    const hidden = places.filter((place) => globe.place(place)[2] < 0.3);
    if (hidden.length > 0.8 * places.length) this.turn = { yaw: -hidden[0][0] * DEGREE, pitch: hidden[0][1] * DEGREE };
  }

  #redraw() {
    for (const redraw of this.#redraws.values()) redraw();
  }
}

/**
 * Whether some latitudes reach a pole, and keep to its side of the equator.
 * @param {Interval} latitudes
 */
function isCap({ low, high }) {
  return low * high > 0 && Math.max(-low, high) > 89.999;
}

/**
 * @param {ModelInfo} model
 * @param {number} column
 */
function groupsOf(model, column) {
  return { name: columnNames(model)[column], labels: typeOf(model, column).labels ?? [], read: labelReader(model, column) };
}

export const viewpoint = new Viewpoint();
