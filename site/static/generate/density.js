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

// The server takes seconds over a model's first grid, and then remembers it. A coarse one fills that wait.
const PATIENCE_MS = 400;
const PREVIEW_ROWS = 24;

/** @type {DensityGrid | undefined} */
let preview;

const host = byId("generate-density");
const dots = find("#generate-dots", HTMLInputElement);
const redraw = viewpoint.attach(find("canvas", HTMLCanvasElement, host), (pen, area) => {
  const grid = result.answer ?? preview;
  if (viewpoint.model && grid) draw(pen, area, viewpoint.model, grid);
});
dots.onchange = () => settings.set({ dots: dots.checked ? "shown" : "hidden" });

/** @type {Result<DensityGrid>} */
const result = new Result(host, {
  async load(order, signal) {
    const timer = setTimeout(showPreview, PATIENCE_MS, order, signal);
    return /** @type {DensityGrid} */ (await fetchJson(order, signal).finally(() => clearTimeout(timer)));
  },
  show() {
    preview = undefined;
    host.classList.remove("previewed");
    redraw();
  },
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
  host.hidden = !model.surface;
  dots.checked = values.dots === "shown";
  if (!host.hidden) result.want(densityOrder(model), turn);
  return result.settled;
}

/**
 * @param {Order} order
 * @param {AbortSignal} signal
 */
async function showPreview(order, signal) {
  // The full grid's request reports any failure.
  const grid = await fetchJson({ ...order, fields: { rows: PREVIEW_ROWS } }, signal).catch(() => undefined);
  if (!grid || signal.aborted || result.answer) return;
  preview = /** @type {DensityGrid} */ (grid);
  host.classList.add("previewed");
  result.report("a rough map; refining it");
  redraw();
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
  const extents = [extentOf(across, grid.x), extentOf(up, grid.y)];
  const [width, height] = extents.map(({ low, high }) => high - low);
  const region = width < 359 || height < (sphere ? 179 : 359);
  const map = viewpoint.kind === "globe" && !region ? new Globe(area, viewpoint.turn) : new Plane(area, extents[0], extents[1], region ? "chart" : "map");
  drawHeat(pen, area, map, grid);
  map.drawGuides(pen);
  if (dots.checked && (isGlobe(model) || isAngular(model))) {
    // A region may run on past 180°.
    const places = viewpoint.samples.map(mapReader(model)).map((place) => place.map((angle, i) => (angle < extents[i].low ? angle + 360 : angle)));
    const inside = places.filter((place) => place.every((angle, i) => angle <= extents[i].high));
    drawDots(pen, map, inside.map((place) => map.place(place)), { hue: "ink", size: 0.85 });
  }
  const blurred = grid.blur > 0 ? `, blurred by ${Number(grid.blur.toPrecision(2))}°` : "";
  drawLegend(pen, legend, grid, `log of probability per ${sphere ? "steradian" : "square radian"} (nats)${blurred}`);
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
