// Draws one moment of the footage.

import { colour, onTurn, surface } from "../shell/canvas.js";
import { write } from "../shell/drawing.js";
import { formatCount, formatLength, make } from "../shell/page.js";
import { drawArrows, drawTube, TUBE_ALPHA } from "./backdrop.js";
import { between, countOf } from "./footage.js";
import { focus, isLifted, pixel } from "./lens.js";
import { drawTally } from "./tally.js";

const MARK = 8;
/** By this step the particles have all but landed. */
const TALLY_STEP = 10;
/** A canvas of fewer pixels across has room only for short notes. */
const NARROW = 340;

export class Scene {
  /** @type {Footage | undefined} */
  #footage;
  #step = 0;
  #notice = "";
  #turn = { yaw: -0.25, pitch: 0.7 };
  #canvas;
  #redraw;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#redraw = surface(canvas, (pen, width, height) => this.#draw(pen, width, height));
    onTurn(canvas, (right, down) => {
      this.#turn = { yaw: this.#turn.yaw + right, pitch: Math.min(Math.max(this.#turn.pitch + down, 0.03), Math.PI / 2) };
      this.#redraw();
    });
  }

  /** @param {string} notice stands in the picture until there is footage */
  say(notice) {
    this.#notice = notice;
    this.#redraw();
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
    Object.assign(pen, { lineCap: "round", lineJoin: "round" });
    const [footage, step] = [this.#footage, this.#step];
    if (!footage) return write(pen, this.#notice, width / 2, height / 2, "center");
    const lens = focus(footage, step, this.#turn, width, height);
    drawArrows(pen, lens, footage, step, height);
    drawTube(pen, lens, footage);
    drawCounts(pen, step <= footage.experiment.start ? drawParticles(pen, lens, footage, step) : [0, 0]);
    drawNotes(pen, width, height, footage);
    if (step < Math.min(TALLY_STEP, footage.experiment.start)) drawTally(pen, footage, height - (footage.experiment.ambient > 3 ? 30 : 8));
  }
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
 * @param {Lens} lens
 * @param {Footage} footage
 * @param {number} step
 * @returns {number[]} how many are outside, and how many inside
 */
function drawParticles(pen, lens, { films, sketch }, step) {
  const [before, after, way] = between(films[0].steps, step);
  const [pictures, counts] = [[mark(false), mark(true)], [0, 0]];
  const side = Math.min(MARK, 3.5 + lens.unit / 14);
  for (const film of films) {
    const size = 4 * countOf(film);
    const at = (/** @type {number} */ i) => (1 - way) * film.particles[before * size + i] + way * film.particles[after * size + i];
    for (let i = 0; i < size; i += 4) {
      const [u, v, w] = [at(i), at(i + 1), at(i + 2)];
      const [x, y] = pixel(lens, u, v, w);
      // The far side of a solid shape fades.
      if (!sketch.planar) pen.globalAlpha = 0.65 + 0.35 * Math.tanh((4 * (u * lens.near[0] + v * lens.near[1] + w * lens.near[2])) / sketch.extent);
      const inside = Number(at(i + 3) <= sketch.radius);
      pen.drawImage(pictures[inside], x - side / 2, y - side / 2, side, side);
      counts[inside]++;
    }
  }
  pen.globalAlpha = 1;
  return counts;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number[]} counts
 */
function drawCounts(pen, counts) {
  ["outside", "inside"].forEach((word, inside) => {
    write(pen, `${formatCount(counts[inside])} ${word}`, 32, 22 + 19 * inside, "left", { paint: "ink" });
    pen.drawImage(mark(Boolean(inside)), 14, 15.5 + 19 * inside, 12, 12);
  });
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} width
 * @param {number} height
 * @param {Footage} footage
 */
function drawNotes(pen, width, height, footage) {
  const { ambient } = footage.experiment;
  const { radius, edge_gap: gap } = footage.sketch;
  const isNarrow = width < NARROW;
  const name = gap === null ? "radius" : "interior radius";
  write(pen, isNarrow ? "tube" : `tube, ${name} ${formatLength(radius, 3)}`, width - 36, 22, "right", { paint: "ink" });
  write(pen, "score", width - 36, 41, "right", { paint: "ink" });
  Object.assign(pen, { strokeStyle: colour("faint"), lineWidth: 1, fillStyle: colour("sky") });
  pen.stroke(new Path2D(`M${width - 29} 41h13m-4 -3l4 3l-4 3`));
  pen.globalAlpha = 2 * TUBE_ALPHA;
  pen.fillRect(width - 29, 16, 13, 11);
  pen.globalAlpha = 1;
  const lifted = isNarrow ? `Height stands for ${ambient - 2} dimensions` : `Height is the distance in the other ${ambient - 2} dimensions`;
  const shown = isLifted(footage) ? lifted : `The first 3 of ${ambient} dimensions`;
  if (ambient > 3) write(pen, shown, 16, height - 18, "left");
}
