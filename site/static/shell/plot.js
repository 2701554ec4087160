import { find, formatCount } from "./page.js";

const SHADES = 24;
const RADIANS_A_PIXEL = 0.01;
/** @type {Record<string, [number, number] | undefined>} */
const KEY_MOVES = { ArrowLeft: [-12, 0], ArrowRight: [12, 0], ArrowUp: [0, -12], ArrowDown: [0, 12] };

/** Draws a scene in a figure, and lets the pointer and the arrow keys turn it. */
export class Plot {
  #figure;
  #canvas;
  /** @type {Scene | null} */
  #scene = null;
  /** @type {Scale | null} */
  #scale = null;
  /** @type {{positions: Position[], joined: boolean}} */
  #marks = { positions: [], joined: false };
  #yaw = 0.5;
  #pitch = 0.75;
  #frame = 0;

  /** @param {HTMLElement} figure */
  constructor(figure) {
    this.#figure = figure;
    const canvas = (this.#canvas = find("canvas", HTMLCanvasElement, figure));
    canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
    canvas.addEventListener("pointermove", (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) this.#turn(event.movementX, event.movementY);
    });
    canvas.addEventListener("keydown", (event) => {
      const move = KEY_MOVES[event.key];
      if (!move) return;
      event.preventDefault();
      this.#turn(...move);
    });
    new ResizeObserver(() => this.#redraw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#redraw());
  }

  /** @param {Scene | null} scene */
  show(scene) {
    this.#scene = scene;
    this.#scale = null;
    this.#marks = { positions: [], joined: false };
    this.#canvas.hidden = !scene;
    this.#canvas.tabIndex = scene?.flat ? -1 : 0;
    this.#canvas.classList.toggle("turnable", !scene?.flat);
    find(".empty", HTMLElement, this.#figure).hidden = Boolean(scene);
    find(".caption", HTMLElement, this.#figure).textContent = scene && caption(scene);
    this.#redraw();
  }

  /** @param {Scale | null} scale */
  shade(scale) {
    this.#scale = scale;
    this.#redraw();
  }

  /**
   * Rings some places.
   * @param {Position[]} positions
   * @param {boolean} joined
   */
  mark(positions, joined) {
    this.#marks = { positions, joined };
    this.#redraw();
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  #turn(right, down) {
    this.#yaw += right * RADIANS_A_PIXEL;
    this.#pitch += down * RADIANS_A_PIXEL;
    this.#redraw();
  }

  #redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const canvas = this.#canvas;
    const pen = canvas.getContext("2d");
    if (!this.#scene || !pen) return;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, canvas.width / 2, canvas.height / 2);
    const style = getComputedStyle(canvas);
    const camera = this.#camera(0.46 * canvas.clientHeight);
    const size = Math.min(3, Math.max(1.1, (0.25 * canvas.clientHeight) / Math.sqrt(this.#scene.positions.length)));
    drawDots(pen, this.#scene.positions.map(camera), size, colours(style, this.#scale));
    pen.strokeStyle = style.getPropertyValue("--ink");
    drawMarks(pen, this.#marks.positions.map(camera), this.#marks.joined);
  }

  /**
   * @param {number} pixels the length of 1 on the screen
   * @returns {(position: Position) => Position} right, down, and towards the viewer
   */
  #camera(pixels) {
    if (this.#scene?.flat) return ([x, y]) => [x * pixels, -y * pixels, 1];
    const [sinYaw, cosYaw] = [Math.sin(this.#yaw), Math.cos(this.#yaw)];
    const [sinPitch, cosPitch] = [Math.sin(this.#pitch), Math.cos(this.#pitch)];
    return ([x, y, z]) => {
      const away = x * sinYaw + y * cosYaw;
      return [(x * cosYaw - y * sinYaw) * pixels, -(z * cosPitch + away * sinPitch) * pixels, z * sinPitch - away * cosPitch];
    };
  }
}

/** @param {Scene} scene */
function caption({ positions, points, dim, variance, strays, flat }) {
  const subset = positions.length < points ? `${formatCount(positions.length)} of ` : "";
  const axes = dim > 3 ? `, on the three principal axes of ${dim} (${Math.round(100 * variance)}% of the variance)` : "";
  const outside = strays > 0 ? `; ${strays} far outside the picture` : "";
  return `${subset}${formatCount(points)} points${axes}${outside}.${flat ? "" : " Drag to turn."}`;
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {Scale | null} scale
 * @returns {(point: number) => string}
 */
function colours(style, scale) {
  const [plain, unknown, ...stops] = ["--accent", "--faint", "--tight", "--middle", "--wide"].map((name) => style.getPropertyValue(name));
  if (!scale) return () => plain;
  const shades = Array.from({ length: SHADES + 1 }, (_, shade) => {
    const fromMiddle = (2 * shade) / SHADES - 1;
    return `color-mix(in oklab, ${stops[1]}, ${stops[fromMiddle < 0 ? 0 : 2]} ${100 * Math.abs(fromMiddle)}%)`;
  });
  return (point) => shades[Math.round(scale.levels[point] * SHADES)] ?? unknown;
}

/**
 * Draws from back to front, with far dots smaller and fainter.
 * @param {CanvasRenderingContext2D} pen
 * @param {Position[]} dots
 * @param {number} size
 * @param {(point: number) => string} colourOf
 */
function drawDots(pen, dots, size, colourOf) {
  for (const point of [...dots.keys()].sort((a, b) => dots[a][2] - dots[b][2])) {
    const [x, y, depth] = dots[point];
    const nearness = Math.min(Math.max(depth, -1), 1);
    pen.globalAlpha = 0.74 + 0.26 * nearness;
    pen.fillStyle = colourOf(point);
    pen.beginPath();
    pen.arc(x, y, size * (0.9 + 0.25 * nearness), 0, 2 * Math.PI);
    pen.fill();
  }
  pen.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Position[]} marks
 * @param {boolean} joined
 */
function drawMarks(pen, marks, joined) {
  const path = new Path2D();
  if (joined) for (const [x, y] of marks) path.lineTo(x, y);
  for (const [x, y] of marks) {
    path.moveTo(x + 7, y);
    path.arc(x, y, 7, 0, 2 * Math.PI);
  }
  pen.lineWidth = 2;
  pen.stroke(path);
}
