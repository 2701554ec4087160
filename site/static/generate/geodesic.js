// The shortest path between two latent points, decoded.

import { colour, font } from "../shell/canvas.js";
import { byId, find, formatLength } from "../shell/page.js";
import { randomSeed } from "../shell/route.js";
import { sampleRows } from "./coordinates.js";
import { cellsOf, drawImages } from "./images.js";
import { geodesicOrder } from "./orders.js";
import { drawPath } from "./picture.js";
import { fetchJson } from "./request.js";
import { Result } from "./result.js";
import { settings } from "./settings.js";
import { viewpoint } from "./viewpoint.js";

const RULER = 34;

const host = byId("generate-geodesic");
const redraw = viewpoint.attach(find("canvas", HTMLCanvasElement, host), (pen, area) => {
  const shape = viewpoint.model?.image;
  if (result.answer && shape) drawStrip(pen, area, result.answer, shape);
  else if (result.answer) drawPath(pen, area, result.answer.samples);
});
byId("generate-pair").onclick = () => settings.set({ pair: randomSeed() });

/** @type {Result<Geodesic>} */
const result = new Result(host, {
  load: async (order, signal) => /** @type {Geodesic} */ (await fetchJson(order, signal)),
  show: redraw,
  describe(answer) {
    const length = answer && `${answer.samples.length} even stops along a geodesic of length ${formatLength(answer.distance, 3)}.`;
    byId("generate-length").textContent = length ?? "";
  },
  name: () => `${viewpoint.model?.name}-geodesic`,
  csv: ({ samples }) => (viewpoint.model ? sampleRows(viewpoint.model, samples) : []),
});

/**
 * @param {Showing} subject
 * @param {{seed: number, pair: number}} values
 * @param {Promise<unknown>} turn
 */
export function showGeodesic({ model, given }, { seed, pair }, turn) {
  host.hidden = given.length > 0 || !model.routes.includes("interpolate");
  if (host.hidden) result.clear();
  else result.want(geodesicOrder(model, pair || seed), turn);
  return result.settled;
}

/**
 * Draws the images over a ruler of the distance travelled.
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} area
 * @param {Geodesic} geodesic
 * @param {ImageShape} shape
 */
function drawStrip(pen, area, { samples, distance }, shape) {
  const [cells, last] = [cellsOf(area, samples.length, shape, RULER), samples.length - 1];
  drawImages(pen, cells, samples, shape);
  Object.assign(pen, { font: font(11), textAlign: "center" });
  cells.forEach(({ left, top, width, height }, i) => {
    const [x, y, reach] = [left + width / 2, top + height + 11, width / 2 + 2];
    const [from, to] = [i === 0 ? x : x - reach, i === last ? x : x + reach];
    pen.fillStyle = colour("blue");
    pen.fillRect(from, y - 0.75, to - from, 1.5);
    pen.beginPath();
    pen.arc(x, y, i === 0 || i === last ? 4.5 : 2.5, 0, 2 * Math.PI);
    pen.fill();
    pen.fillStyle = colour("faint");
    pen.fillText(((distance * i) / last).toFixed(2), x, y + 18);
  });
}
