import { colour, onTurn, surface } from "../shell/canvas.js";
import { write } from "../shell/drawing.js";
import { PAD_WIDTH, flatCamera, padCamera, solidCamera } from "./camera.js";
import { drawClasses, drawKey, drawLegend, drawRuler } from "./key.js";
import { MARKS, byClass, byRadius, drawDots, drawTube, drawWires, polygon } from "./layers.js";

const FIRST_TURN = { yaw: 0.3, pitch: 1.1 };
/** A table has no shape to see from the side, so it first shows the two axes along which it spreads most. */
const FACING = { yaw: 0, pitch: Math.PI / 2 };
/** A shorter press, in the pad's units, is a click and not a drawing. */
const LEAST_STROKE = 0.2;

/** The picture of a measurement. It can be turned, or drawn on as a pad. */
export class Figure {
  #canvas;
  #redraw;
  /** @type {Scene | undefined} */
  #scene;
  /** @type {Findings["picture"]} */
  #picture = { scale: null, marks: {} };
  /** @type {Overview | undefined} */
  #table;
  #prompt = "";
  #turn = { ...FIRST_TURN };
  /** @type {Position[] | undefined} The stroke on the pad, if it is one. */
  #stroke;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{began: () => void, ended: (stroke: Position[]) => void}} drawing
   */
  constructor(canvas, drawing) {
    this.#canvas = canvas;
    this.#redraw = surface(canvas, (pen, width, height) => this.#draw(pen, width, height));
    onTurn(canvas, (right, down) => {
      if (!canvas.classList.contains("turnable")) return;
      this.#turn.yaw += right;
      this.#turn.pitch += down;
      this.#redraw();
    });
    this.#followPen(drawing);
  }

  /**
   * Empties the picture.
   * @param {string} prompt is written in its place
   * @param {Position[]} [stroke] makes it a pad, with this on it
   */
  clear(prompt, stroke) {
    this.#prompt = prompt;
    this.#stroke = stroke;
    this.#canvas.classList.toggle("pad", Boolean(stroke));
    this.show(undefined);
  }

  /**
   * @param {Scene | undefined} scene
   * @param {Findings["picture"]} picture
   */
  show(scene, picture = { scale: null, marks: {} }) {
    const turnable = scene?.flat === false;
    if (scene !== this.#scene) this.#turn = { ...FIRST_TURN };
    [this.#scene, this.#picture, this.#table] = [scene, picture, undefined];
    this.#canvas.tabIndex = turnable ? 0 : -1;
    this.#canvas.classList.toggle("turnable", turnable);
    this.#redraw();
  }

  /** @param {Overview} table */
  showTable(table) {
    const isNew = table !== this.#table;
    this.show(table.scene);
    if (isNew) this.#turn = { ...FACING };
    this.#table = table;
  }

  /** @param {{began: () => void, ended: (stroke: Position[]) => void}} drawing */
  #followPen({ began, ended }) {
    const canvas = this.#canvas;
    /** @type {{pointer: number, pad: DOMRect, stroke: Position[]} | undefined} */
    let press;
    canvas.addEventListener("pointerdown", (event) => {
      if (!this.#stroke || !event.isPrimary || event.button !== 0) return;
      // Should the page shift in mid-stroke, the line must not jump with it.
      const pad = canvas.getBoundingClientRect();
      press = { pointer: event.pointerId, pad, stroke: [onPad(event, pad)] };
    });
    canvas.addEventListener("pointermove", (event) => {
      if (event.pointerId !== press?.pointer) return;
      const [[x, y], here] = [press.stroke[0], onPad(event, press.pad)];
      press.stroke.push(here);
      if (this.#stroke !== press.stroke && Math.hypot(here[0] - x, here[1] - y) > LEAST_STROKE) {
        began();
        this.clear("", press.stroke);
      }
      this.#redraw();
    });
    canvas.addEventListener("lostpointercapture", (event) => {
      if (event.pointerId !== press?.pointer) return;
      if (this.#stroke === press.stroke) ended(press.stroke);
      press = undefined;
    });
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} width
   * @param {number} height
   */
  #draw(pen, width, height) {
    const [scene, { scale, marks }] = [this.#scene, this.#picture];
    if (!scene) {
      this.#drawStroke(pen, width, height);
      write(pen, this.#prompt, width / 2, height / 2, "center", { pixels: 15 });
      return;
    }
    const camera = this.#camera(scene, width, height);
    if (marks.spine) drawTube(pen, camera, marks);
    this.#drawStroke(pen, width, height);
    drawWires(pen, camera, scene);
    drawDots(pen, camera, scene, this.#table?.classes ? byClass(this.#table) : byRadius(scale));
    for (const name of /** @type {const} */ (["circle", "pair", "singular"])) {
      if (marks[name]) MARKS[name](pen, marks[name].map(camera.place));
    }
    drawKey(pen, marks, width);
    if (scale) drawLegend(pen, scale, height);
    if (this.#table?.classes) drawClasses(pen, this.#table.classes, width);
    if (!this.#table?.standardised) drawRuler(pen, scene.unit / camera.zoom, width, height);
  }

  /**
   * @param {Scene} scene
   * @param {number} width
   * @param {number} height
   */
  #camera(scene, width, height) {
    // The tube round a nearly straight piece is far wider than the piece, and is let run off the canvas.
    const padding = Math.min(this.#picture.marks.radius ?? 0, 1) + 0.04;
    if (this.#stroke) return padCamera(scene, width, height);
    return scene.flat ? flatCamera(scene, padding, width, height) : solidCamera(this.#turn, padding, width, height);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} width
   * @param {number} height
   */
  #drawStroke(pen, width, height) {
    if (!this.#stroke) return;
    Object.assign(pen, { strokeStyle: colour(this.#scene ? "faint" : "blue"), lineWidth: this.#scene ? 1 : 2.5, lineJoin: "round", lineCap: "round" });
    pen.stroke(polygon(this.#stroke.map(padCamera({ unit: 1, origin: [0, 0, 0] }, width, height).place)));
  }
}

/**
 * @param {PointerEvent} event
 * @param {DOMRect} pad
 * @returns {Position}
 */
function onPad({ clientX, clientY }, { left, top, width, height }) {
  return [((clientX - left - width / 2) * PAD_WIDTH) / width, ((top + height / 2 - clientY) * PAD_WIDTH) / width, 0];
}
