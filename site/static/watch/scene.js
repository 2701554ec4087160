// Draws one moment of the footage.

import { colour, font, onTurn, surface } from "../shell/canvas.js";
import { formatCount, formatLength, make } from "../shell/page.js";
import { between, countOf, floorRadius } from "./footage.js";

const MARK = 8;

/** An orthographic view: a place's pixel is centre + x·right[0] + y·right[1] across, and likewise with down. */
/** @typedef {{centre: [number, number], right: [number, number], down: [number, number, number], unit: number}} View */

export class Scene {
  /** @type {Footage | undefined} */
  #footage;
  #step = 0;
  #yaw = -0.3;
  #pitch = 0.62;
  #canvas;
  #redraw;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#redraw = surface(canvas, (pen, width, height) => this.#draw(pen, width, height));
    onTurn(canvas, (right, down) => {
      this.#yaw += right;
      this.#pitch = Math.min(Math.max(this.#pitch + down, 0.03), Math.PI / 2);
      this.#redraw();
    });
  }

  /**
   * @param {Footage} footage
   * @param {number} step
   */
  show(footage, step) {
    if (footage !== this.#footage) {
      const turnable = footage.experiment.ambient > 2;
      this.#canvas.classList.toggle("turnable", turnable);
      this.#canvas.tabIndex = turnable ? 0 : -1;
    }
    [this.#footage, this.#step] = [footage, step];
    this.#redraw();
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} width
   * @param {number} height
   */
  #draw(pen, width, height) {
    const footage = this.#footage;
    if (!footage) return;
    const { sketch, experiment, arrows } = footage;
    const view = experiment.ambient > 2 ? frame(footage, this.#yaw, this.#pitch, width, height) : frame(footage, 0, Math.PI / 2, width, height);
    Object.assign(pen, { lineCap: "round", lineJoin: "round" });
    if (arrows) drawArrows(pen, view, arrows, this.#step, floorRadius(sketch) / 16);
    drawTube(pen, view, footage);
    const counts = this.#step <= experiment.start ? drawParticles(pen, view, footage, this.#step) : [0, 0];
    stroke(pen, view, sketch.lines, sketch.planar ? { colour: "ink", width: sketch.lines[0].length > 2 ? 1 : 5, alpha: 0.75 } : { colour: "ink", width: 0.6, alpha: 0.2 });
    drawKey(pen, width, height, footage, counts);
  }
}

/**
 * Fits the floor, and the noise above it, into the canvas.
 * @param {Footage} footage
 * @param {number} yaw
 * @param {number} pitch
 * @param {number} width
 * @param {number} height
 * @returns {View}
 */
function frame({ sketch, experiment: { ambient } }, yaw, pitch, width, height) {
  const [sin, cos, floor] = [Math.sin(pitch), Math.cos(pitch), floorRadius(sketch)];
  const solid = ambient === 2 ? 0 : Math.max((sketch.extent - sketch.thickness) * sin + sketch.thickness, 2.6);
  const lifted = sketch.planar && ambient > 3;
  const below = Math.max(floor * sin, lifted ? 0.6 : solid);
  const above = Math.max(below, lifted ? Math.sqrt(ambient - 2) * cos + 1.6 : 0);
  const unit = Math.min((height - 44) / (above + below), (width - 12) / (2 * floor));
  const [x, y] = [unit * Math.cos(yaw), unit * Math.sin(yaw)];
  return { centre: [width / 2, height / 2 + (unit * (above - below)) / 2], right: [x, -y], down: [-y * sin, -x * sin, -unit * cos], unit };
}

/**
 * @param {View} view
 * @param {number} x
 * @param {number} y
 * @param {number} z
 * @returns {[number, number]}
 */
function pixel({ centre, right, down }, x, y, z) {
  return [centre[0] + x * right[0] + y * right[1], centre[1] + x * down[0] + y * down[1] + z * down[2]];
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 * @param {Polyline[]} lines
 * @param {{colour: Colour, width: number, alpha: number}} style
 */
function stroke(pen, view, lines, style) {
  pen.beginPath();
  for (const line of lines) {
    // A line of no length would not be drawn.
    const [x, y] = pixel(view, ...line[0]);
    pen.moveTo(x + 0.01, y);
    for (const place of line) pen.lineTo(...pixel(view, ...place));
  }
  Object.assign(pen, { strokeStyle: colour(style.colour), lineWidth: style.width, globalAlpha: style.alpha });
  pen.stroke();
  pen.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 * @param {Footage} footage
 */
function drawTube(pen, view, { sketch, experiment }) {
  if (!sketch.planar || experiment.ambient <= 3) {
    stroke(pen, view, sketch.core, { colour: "sky", width: 2 * sketch.thickness * view.unit, alpha: 0.22 });
    return;
  }
  // Height is a distance, so the tube is a vault on the floor.
  pen.save();
  pen.transform(view.right[0] / view.unit, view.down[0] / view.unit, view.right[1] / view.unit, view.down[1] / view.unit, ...view.centre);
  stroke(pen, { centre: [0, 0], right: [view.unit, 0], down: [0, view.unit, 0], unit: view.unit }, sketch.core, { colour: "sky", width: 2 * sketch.thickness * view.unit, alpha: 0.22 });
  pen.restore();
  stroke(pen, view, sketch.ribs, { colour: "sky", width: 1, alpha: 0.75 });
}

/**
 * An arrow's length follows its pull, up to a limit.
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 * @param {Arrows} arrows
 * @param {number} step
 * @param {number} longest
 */
function drawArrows(pen, view, { steps, places, pulls }, step, longest) {
  const [before, after, way] = between(steps, step);
  const pull = (/** @type {number} */ i) => (1 - way) * pulls[before * places.length + i] + way * pulls[after * places.length + i];
  pen.beginPath();
  for (let i = 0; i < places.length; i += 2) {
    const shrink = longest / (Math.hypot(pull(i), pull(i + 1)) + 0.25);
    const [x, y, u, v] = [places[i], places[i + 1], shrink * pull(i), shrink * pull(i + 1)];
    const tip = pixel(view, x + u / 2, y + v / 2, 0);
    pen.moveTo(...pixel(view, x - u / 2, y - v / 2, 0));
    pen.lineTo(...tip);
    pen.moveTo(...pixel(view, x + 0.15 * u - 0.2 * v, y + 0.15 * v + 0.2 * u, 0));
    pen.lineTo(...tip);
    pen.lineTo(...pixel(view, x + 0.15 * u + 0.2 * v, y + 0.15 * v - 0.2 * u, 0));
  }
  Object.assign(pen, { strokeStyle: colour("faint"), lineWidth: 1, globalAlpha: 0.42 });
  pen.stroke();
  pen.globalAlpha = 1;
}

/** @type {Map<string, HTMLCanvasElement>} */
const marks = new Map();

/**
 * A dot for inside and a ring for outside. Copying a small picture is far quicker than drawing a circle.
 * @param {boolean} inside
 */
function mark(inside) {
  const paint = colour(inside ? "blue" : "red");
  const key = `${paint} ${devicePixelRatio}`;
  const known = marks.get(key);
  if (known) return known;
  const side = Math.ceil(MARK * devicePixelRatio);
  const canvas = make("canvas", { width: side, height: side });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(pen, { fillStyle: paint, strokeStyle: paint, lineWidth: side / 8, globalAlpha: 0.8 });
  pen.arc(side / 2, side / 2, 0.27 * side, 0, 2 * Math.PI);
  if (inside) pen.fill();
  else pen.stroke();
  marks.set(key, canvas);
  return canvas;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 * @param {Footage} footage
 * @param {number} step
 * @returns {number[]} how many are outside, and how many inside
 */
function drawParticles(pen, view, { films, sketch }, step) {
  const [before, after, way] = between(films[0].steps, step);
  const [pictures, counts] = [[mark(false), mark(true)], [0, 0]];
  const side = Math.min(MARK, 3.5 + view.unit / 14);
  for (const film of films) {
    const size = 4 * countOf(film);
    const at = (/** @type {number} */ i) => (1 - way) * film.particles[before * size + i] + way * film.particles[after * size + i];
    for (let i = 0; i < size; i += 4) {
      const [x, y] = pixel(view, at(i), at(i + 1), at(i + 2));
      const inside = Number(at(i + 3) <= sketch.radius);
      pen.drawImage(pictures[inside], x - side / 2, y - side / 2, side, side);
      counts[inside]++;
    }
  }
  return counts;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} width
 * @param {number} height
 * @param {Footage} footage
 * @param {number[]} counts
 */
function drawKey(pen, width, height, { sketch, experiment: { ambient } }, counts) {
  Object.assign(pen, { font: font(12, 550), textBaseline: "middle" });
  ["outside", "inside"].forEach((word, inside) => {
    pen.drawImage(mark(Boolean(inside)), 14, 16 + 19 * inside, 12, 12);
    pen.fillStyle = colour("ink");
    pen.fillText(`${formatCount(counts[inside])} ${word}`, 32, 22.5 + 19 * inside);
  });
  Object.assign(pen, { font: font(12), fillStyle: colour("faint"), textAlign: "right" });
  pen.fillText(`tube of radius ${formatLength(sketch.radius, 3)}`, width - 16, 22.5);
  Object.assign(pen, { font: font(11), textAlign: "left" });
  if (ambient > 3) pen.fillText(sketch.planar ? `Height: distance in the other ${ambient - 2} dimensions` : `The first 3 of ${ambient} dimensions`, 16, height - 16);
  pen.textAlign = "right";
  if (ambient > 2 && width > 420) pen.fillText("Drag to turn", width - 16, height - 16);
}
