// Particles that have landed hide one another, so bars show how they have shared themselves out.

import { colour } from "../shell/canvas.js";
import { write } from "../shell/drawing.js";
import { sharesAtEnd } from "./footage.js";

const [INSET, BAR_WIDTH, ROW] = [16, 150, 30];

/** @param {number} share */
export function percent(share) {
  // Halves round towards 50, so that the two parts add up.
  return `${50 + Math.sign(share - 0.5) * Math.ceil(Math.abs(100 * share - 50) - 0.5 - 1e-9)}%`;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Footage} footage
 * @param {number} bottom
 */
export function drawTally(pen, footage, bottom) {
  sharesAtEnd(footage).forEach(({ name, share, due, isOff }, row, { length }) => {
    const top = bottom - ROW * (length - row);
    write(pen, `${name} ${percent(share)}, expected ${percent(due)}`, INSET, top + 6, "left", { paint: "ink" });
    pen.fillStyle = colour("rule");
    pen.fillRect(INSET, top + 15, BAR_WIDTH, 7);
    pen.fillStyle = colour(isOff ? "red" : "blue");
    pen.fillRect(INSET, top + 15, BAR_WIDTH * share, 7);
    pen.fillStyle = colour("ink");
    pen.fillRect(INSET + BAR_WIDTH * due - 1, top + 13, 2, 11);
  });
}
