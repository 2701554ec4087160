// The curvature of each factor of the latent space.

import { colour, font, surface } from "../shell/canvas.js";
import { byId, find } from "../shell/page.js";
import { descriptionOrder } from "./orders.js";
import { drawPatch } from "./patch.js";
import { fetchJson } from "./request.js";
import { Result } from "./result.js";
import { signed } from "./ticks.js";
import { viewpoint } from "./viewpoint.js";

const TILE = { width: 160, height: 270 };
/** The most curved factor's patch reaches this many of its radii from the middle. */
const WIDEST_PATCH = 1.3;

const host = byId("generate-curvature");
const canvas = find("canvas", HTMLCanvasElement, host);
const redraw = surface(canvas, (pen, width) => {
  const factors = result.answer?.latent?.factors ?? [];
  const across = Math.max(1, Math.min(factors.length, Math.floor(width / TILE.width)));
  const strongest = Math.max(...factors.map(({ curvature }) => Math.abs(curvature))) || 1;
  canvas.style.height = `${TILE.height * Math.max(1, Math.ceil(factors.length / across))}px`;
  factors.forEach((factor, i) => {
    const area = { left: ((i % across) * width) / across, top: Math.floor(i / across) * TILE.height, width: width / across, height: TILE.height };
    drawFactor(pen, area, factor, factor.curvature / strongest);
  });
});

/** @type {Result<ModelInfo>} */
const result = new Result(host, {
  load: async (order, signal) => /** @type {ModelInfo} */ (await fetchJson(order, signal)),
  show(model) {
    canvas.ariaLabel = model?.latent?.factors.map((factor) => wordsFor(factor).join(", ")).join("; ") ?? "The curvatures";
    redraw();
  },
  name: () => `${viewpoint.model?.name}-curvature`,
  csv: ({ latent }) => [
    ["kind", "dimension", "curvature", "radius"],
    ...(latent?.factors ?? []).map(({ kind, dimension, curvature, radius }) => [kind, dimension, curvature, radius]),
  ],
});

/** @param {ModelInfo} model */
export function showCurvature(model) {
  host.hidden = !model.latent;
  if (!host.hidden) result.want(descriptionOrder(model));
}

/** @param {Factor} factor */
function wordsFor({ kind, dimension, curvature, radius }) {
  const name = curvature > 0 ? "Spherical" : curvature < 0 ? "Hyperbolic" : kind === "torus" ? "Flat torus" : "Flat";
  const size = `${dimension} ${dimension === 1 ? "dimension" : "dimensions"}${radius ? `, radius ${signed(radius, 3)}` : ""}`;
  return [name, size, `K = ${curvature > 0 ? "+" : ""}${signed(curvature, 3)}`];
}

/**
 * Draws a factor's patch, and under it a bar from zero to its curvature.
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} area
 * @param {Factor} factor
 * @param {number} share its curvature over the largest in size, from -1 to 1
 */
function drawFactor(pen, area, factor, share) {
  const hue = share > 0 ? "orange" : share < 0 ? "blue" : "faint";
  const [name, size, value] = wordsFor(factor);
  const [x, y, reach] = [area.left + area.width / 2, area.top + area.height - 22, Math.min(80, 0.34 * area.width)];
  drawPatch(pen, { ...area, top: area.top + 58, height: area.height - 120 }, share * WIDEST_PATCH ** 2, hue);
  Object.assign(pen, { textAlign: "center", fillStyle: colour("ink"), font: font(14, 600) });
  pen.fillText(name, x, area.top + 28);
  pen.fillText(value, x, y - 14);
  Object.assign(pen, { fillStyle: colour("faint"), font: font(12) });
  pen.fillText(size, x, area.top + 46, area.width - 12);
  pen.fillText("−", x - reach - 10, y + 4);
  pen.fillText("+", x + reach + 10, y + 4);
  pen.fillRect(x - reach, y - 0.25, 2 * reach, 0.5);
  pen.fillRect(x - 0.5, y - 6, 1, 12);
  pen.fillStyle = colour(hue);
  pen.fillRect(x, y - 3.5, share * reach, 7);
}
