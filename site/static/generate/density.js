// The density of the two columns in the picture, under the samples.

import { byId, find, formatCount } from "../shell/page.js";
import { drawOutlines } from "./coasts.js";
import { isBareSphere } from "./coordinates.js";
import { fixes } from "./given.js";
import { drawHeat, drawLegend } from "./heat.js";
import { densityOrder } from "./orders.js";
import { drawDots } from "./particles.js";
import { withLegend } from "./picture.js";
import { fetchJson } from "./request.js";
import { Result } from "./result.js";
import { settings } from "./settings.js";
import { viewpoint } from "./viewpoint.js";

// The server takes seconds over a model's first grid, and then remembers it. A coarse one fills that wait.
const PATIENCE_MS = 400;
const PREVIEW_ROWS = 24;

/** @type {DensityGrid | undefined} */
let shown;
/** What the density is of. One of other columns or conditions must not stay in sight. */
let subject = "";

const host = byId("generate-density");
const dots = find("#generate-dots", HTMLInputElement);
viewpoint.attach(find("canvas", HTMLCanvasElement, host), (pen, area) => shown && draw(pen, area, shown));
dots.onchange = () => settings.set({ dots: dots.checked ? "shown" : "hidden" });

/** @type {Result<DensityGrid>} */
const result = new Result(host, {
  async load(order, signal) {
    const timer = order.fields?.samples ? 0 : setTimeout(showPreview, PATIENCE_MS, order, signal);
    return /** @type {DensityGrid} */ (await fetchJson(order, signal).finally(() => clearTimeout(timer)));
  },
  show: (grid) => show(grid, false),
  describe(grid) {
    const method = grid?.samples ? `Estimated from ${formatCount(grid.samples)} samples` : "A quick estimate on a grid";
    byId("generate-method").textContent = grid ? `${method}: finer detail is lost.` : "";
  },
  name: () => `${viewpoint.model?.name}-density`,
  csv: ({ x, y, log_density }) => [
    [x.name, y.name, "log_density"],
    ...log_density.flatMap((row, j) => row.map((value, i) => [x.labels?.[i] ?? x.values[i], y.labels?.[j] ?? y.values[j], value])),
  ],
});

/**
 * A thin shape has no density, so a plain point cloud gets none. Neither does a column that the conditions fix.
 * @param {Showing} chosen
 * @param {{dots: string}} values
 * @param {Promise<unknown>} turn
 */
export function showDensity({ model, columns, given }, values, turn) {
  const hasDensity = model.routes.includes("density-grid") && Boolean(model.types ?? model.places ?? model.turns ?? model.surface);
  const isPair = isBareSphere(model) || (columns.length === 2 && columns[0] !== columns[1]);
  host.hidden = !hasDensity || !isPair || columns.some((column) => fixes(given, column));
  dots.checked = values.dots === "shown";
  const wanted = JSON.stringify([columns, given]);
  if (wanted !== subject) result.clear();
  subject = wanted;
  if (!host.hidden) result.want(densityOrder(model, columns, given), turn);
  return result.settled;
}

/**
 * @param {DensityGrid | undefined} grid
 * @param {boolean} isPreview
 */
function show(grid, isPreview) {
  shown = grid;
  host.classList.toggle("previewed", isPreview);
  viewpoint.frameDensity(grid);
}

/**
 * @param {Order} order
 * @param {AbortSignal} signal
 */
async function showPreview(order, signal) {
  // The full grid's request reports any failure.
  const grid = await fetchJson({ ...order, fields: { rows: PREVIEW_ROWS } }, signal).catch(() => undefined);
  if (!grid || signal.aborted || result.answer) return;
  show(/** @type {DensityGrid} */ (grid), true);
  result.report("a rough map; refining it");
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Area} whole
 * @param {DensityGrid} grid
 */
function draw(pen, whole, grid) {
  const [area, legend] = withLegend(whole);
  const scene = viewpoint.project(area);
  drawHeat(pen, area, scene, viewpoint.extents, grid);
  scene.drawGuides(pen);
  drawOutlines(pen, scene, viewpoint.outlines);
  const blurred = grid.blur > 0 ? `, blurred by ${Number(grid.blur.toPrecision(2))}°` : "";
  drawLegend(pen, legend, grid, `log of probability${measure()} (nats)${blurred}`);
  if (!dots.checked) return;
  pen.clip(scene.outline());
  drawDots(pen, scene, viewpoint.samples.map((sample, i) => scene.place(viewpoint.read(sample, i))), { hue: "ink", size: 0.85 });
}

/** What the density is for each of. A label has a probability. */
function measure() {
  if (viewpoint.onSphere) return " per steradian";
  const units = viewpoint.extents.filter(({ labels }) => !labels).map(({ name, turn, isTime }) => {
    if (turn || name.endsWith("(°)")) return "radian";
    return isTime ? "second" : "unit";
  });
  if (units.length === 0) return "";
  return units[0] === units[1] ? ` per square ${units[0]}` : ` per ${units.join(" and ")}`;
}
