// What all drawing shares: the page's colours and type, and a canvas that keeps itself sharp.

import { mayScroll } from "./touch.js";

const darkness = matchMedia("(prefers-color-scheme: dark)");
/** @type {Map<string, string>} */
const tokens = new Map();
darkness.addEventListener("change", () => tokens.clear());

/** @param {string} name */
function token(name) {
  const value = tokens.get(name) ?? getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  tokens.set(name, value);
  return value;
}

/** @param {Colour} name */
export function colour(name) {
  return token(name);
}

/**
 * A colour of the ramp, which fades steadily towards the page and so needs no colour vision.
 * @param {number} level from 0, the strongest, to 1
 */
export function ramp(level) {
  const fromMiddle = 2 * level - 1;
  return `color-mix(in oklab, ${token("middle")}, ${token(fromMiddle < 0 ? "tight" : "wide")} ${Math.round(100 * Math.abs(fromMiddle))}%)`;
}

export function font(pixels = 12, weight = 400) {
  return `${weight} ${pixels}px ${token("sans")}`;
}

/**
 * Keeps a canvas drawn, in CSS pixels, through changes of size and colour scheme. Its size must come from CSS.
 * @param {HTMLCanvasElement} canvas
 * @param {(pen: CanvasRenderingContext2D, width: number, height: number) => void} draw
 * @returns {() => void} asks for it to be drawn again at the next frame
 */
export function surface(canvas, draw) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  let [width, height, asked] = [0, 0, false];
  const paint = () => {
    asked = false;
    if (width === 0 || height === 0) return;
    const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    pen.save();
    pen.clearRect(0, 0, across, down);
    pen.scale(devicePixelRatio, devicePixelRatio);
    draw(pen, width, height);
    pen.restore();
  };
  const redraw = () => {
    if (!asked) requestAnimationFrame(paint);
    asked = true;
  };
  new ResizeObserver(([{ contentRect }]) => {
    ({ width, height } = contentRect);
    // Waiting for the next frame would show the old picture, stretched.
    paint();
  }).observe(canvas);
  darkness.addEventListener("change", redraw);
  // Zooming changes the pixels' size, though perhaps not the canvas's.
  addEventListener("resize", redraw);
  return redraw;
}

const RADIANS_A_PIXEL = 0.008;
/** @type {Record<string, [number, number] | undefined>} */
const KEY_MOVES = { ArrowLeft: [-15, 0], ArrowRight: [15, 0], ArrowUp: [0, -15], ArrowDown: [0, 15] };

/**
 * Lets the pointer and the arrow keys turn what a canvas shows.
 * @param {HTMLCanvasElement} canvas
 * @param {(right: number, down: number) => void} turn takes radians
 */
export function onTurn(canvas, turn) {
  let last = { clientX: 0, clientY: 0 };
  const scrolling = mayScroll(canvas);
  canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture((last = event).pointerId));
  canvas.addEventListener("pointermove", (event) => {
    if (!canvas.hasPointerCapture(event.pointerId) || scrolling()) return;
    turn((event.clientX - last.clientX) * RADIANS_A_PIXEL, (event.clientY - last.clientY) * RADIANS_A_PIXEL);
    last = event;
  });
  canvas.addEventListener("keydown", (event) => {
    const move = KEY_MOVES[event.key];
    if (!move) return;
    event.preventDefault();
    turn(move[0] * RADIANS_A_PIXEL, move[1] * RADIANS_A_PIXEL);
  });
}
