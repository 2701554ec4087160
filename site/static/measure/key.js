// The picture's key and legend. They are on the canvas, so that a saved picture explains itself.

import { colour, font, ramp } from "../shell/canvas.js";
import { addDisc, roundGap, write } from "../shell/drawing.js";
import { formatLength } from "../shell/page.js";
import { MARKS, classColours, drawTube } from "./layers.js";

/** @typedef {CanvasRenderingContext2D} Pen */

const INSET = 14;
const RAMP_WIDTH = 140;
const LONGEST_LABEL = 24;

/**
 * Names each mark that the picture has, along its top.
 * @param {Pen} pen
 * @param {Marks} marks
 * @param {number} width
 */
export function drawKey(pen, marks, width) {
  const ring = Array.from({ length: 24 }, (_, i) => /** @type {Position} */ ([7 * Math.cos(i * Math.PI / 12), 7 * Math.sin(i * Math.PI / 12), 0]));
  const entries = [
    { shown: marks.spine, label: "Tube", draw: () => drawTube(pen, { zoom: 1, place: (position) => position }, { spine: [[0, 0, 0]], radius: 7 }) },
    { shown: marks.circle, label: "Osculating circle", draw: () => MARKS.circle(pen, ring) },
    { shown: marks.pair, label: "Bottleneck", draw: () => MARKS.pair(pen, [[-6, 3, 0], [6, -3, 0]]) },
    { shown: marks.singular, label: "Singular place", draw: () => MARKS.singular(pen, [[0, 0, 0]], 6) },
  ];
  layOut(pen, entries.filter(({ shown }) => shown), width);
}

/**
 * Sets marks and their labels in rows along the top.
 * @param {Pen} pen
 * @param {{label: string, draw: () => void}[]} entries each draws its mark round the origin
 * @param {number} width
 */
function layOut(pen, entries, width) {
  let [left, top] = [INSET, INSET + 6];
  for (const { label, draw } of entries) {
    pen.save();
    pen.font = font();
    const length = 22 + pen.measureText(label).width;
    if (left > INSET && left + length > width - INSET) [left, top] = [INSET, top + 19];
    pen.translate(left + 8, top);
    draw();
    write(pen, label, 14, 0, "left");
    pen.restore();
    left += length + 16;
  }
}

/**
 * Names a table's classes.
 * @param {Pen} pen
 * @param {string[]} classes
 * @param {number} width
 */
export function drawClasses(pen, classes, width) {
  const dot = new Path2D();
  addDisc(dot, [2, 0], 4);
  const entries = classColours(classes.length).map((paint, i) => ({
    label: classes[i].length > LONGEST_LABEL ? `${classes[i].slice(0, LONGEST_LABEL)}…` : classes[i],
    draw: () => {
      pen.fillStyle = paint;
      pen.fill(dot);
    },
  }));
  layOut(pen, entries, width);
}

/**
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {number} height
 */
export function drawLegend(pen, { low, high }, height) {
  const top = height - INSET - 19;
  const gradient = pen.createLinearGradient(INSET, 0, INSET + RAMP_WIDTH, 0);
  for (let stop = 0; stop <= 8; stop++) gradient.addColorStop(stop / 8, ramp(stop / 8));
  pen.fillStyle = gradient;
  pen.beginPath();
  pen.roundRect(INSET, top, RAMP_WIDTH, 6, 3);
  pen.fill();
  write(pen, "Local radius", INSET, top - 10, "left");
  write(pen, formatLength(low, 3), INSET, top + 16, "left");
  write(pen, `≥ ${formatLength(high, 3)}`, INSET + RAMP_WIDTH, top + 16, "right");
}

/**
 * Draws a bar of a round length.
 * @param {Pen} pen
 * @param {number} pixel the length of one, in the data's units
 * @param {number} width
 * @param {number} height
 */
export function drawRuler(pen, pixel, width, height) {
  const length = roundGap(40 * pixel);
  const [left, top] = [width - INSET - length / pixel, height - INSET - 17];
  pen.fillStyle = colour("faint");
  pen.fillRect(left, top, length / pixel, 1);
  for (const end of [left, width - INSET - 1]) pen.fillRect(end, top - 3, 1, 7);
  write(pen, String(Number(length.toPrecision(1))), left + length / pixel / 2, top + 14, "center");
}
