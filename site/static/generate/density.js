// The density of a model on a sphere or a torus, under its samples.

import { byId, find } from "../shell/page.js";
import { columnNames, isAngular, isGlobe, mapReader } from "./coordinates.js";
import { Globe } from "./globe.js";
import { drawHeat, drawLegend } from "./heat.js";
import { densityOrder } from "./orders.js";
import { drawDots } from "./particles.js";
import { withLegend } from "./picture.js";
import { Plane } from "./plane.js";
import { fetchJson } from "./request.js";
import { Result } from "./result.js";
import { settings } from "./settings.js";
import { viewpoint } from "./viewpoint.js";

const host = byId("generate-density");
const dots = find("#generate-dots", HTMLInputElement);
const redraw = viewpoint.attach(find("canvas", HTMLCanvasElement, host), (pen, area) => {
  if (viewpoint.model && result.answer) draw(pen, area, viewpoint.model, result.answer);
});
dots.onchange = () => settings.set({ dots: dots.checked ? "shown" : "hidden" });

/** @type {Result<DensityGrid>} */
const result = new Result(host, {
  async load(order, signal) {
    result.report("slow the first time");
    return /** @type {DensityGrid} */ (await fetchJson(order, signal));
  },
  show: redraw,
  name: () => `${viewpoint.model?.name}-density`,
  csv: ({ x, y, log_density }) => [
    [x.name, y.name, "log_density"],
    ...log_density.flatMap((row, j) => row.map((value, i) => [x.values[i], y.values[j], value])),
  ],
});

/**
 * @param {ModelInfo} model
 * @param {{dots: string}} values
 * @param {Promise<unknown>} turn
 */
export function showDensity(model, values, turn) {
  host.hidden = !model.routes.includes("density-grid");
  dots.checked = values.dots === "shown";
  if (!host.hidden) result.want(densityOrder(model), turn);
  return result.settled;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} whole
 * @param {ModelInfo} model
 * @param {DensityGrid} grid
 */
function draw(pen, whole, model, grid) {
  const [area, legend] = withLegend(whole);
  const sphere = grid.x.name === "longitude";
  const [across, up] = sphere ? [grid.x.name, grid.y.name] : columnNames(model);
  const map = viewpoint.kind === "globe" ? new Globe(area, viewpoint.turn) : new Plane(area, extentOf(across, grid.x), extentOf(up, grid.y), "map");
  drawHeat(pen, area, map, grid);
  map.drawGuides(pen);
  if (dots.checked && (isGlobe(model) || isAngular(model))) {
    drawDots(pen, map, viewpoint.samples.map(mapReader(model)).map((place) => map.place(place)), { hue: "ink", size: 0.85 });
  }
  drawLegend(pen, legend, grid, `log of probability per ${sphere ? "steradian" : "square radian"} (nats)`);
}

/**
 * @param {string} name
 * @param {DensityGrid["x"]} axis the cells' centres
 * @returns {Extent}
 */
function extentOf(name, { values }) {
  const half = (values[1] - values[0]) / 2;
  return { name: `${name} (°)`, low: values[0] - half, high: values[values.length - 1] + half };
}
