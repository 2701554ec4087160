// Samples that skip the early steps of the diffusion.

import { slider } from "../shell/controls.js";
import { byId, find, formatCount, formatLength, showFacts } from "../shell/page.js";
import { sampleRows } from "./coordinates.js";
import { samplesOrder } from "./orders.js";
import { drawSamples } from "./picture.js";
import { fetchJson } from "./request.js";
import { Result } from "./result.js";
import { settings, STARTS } from "./settings.js";
import { viewpoint } from "./viewpoint.js";

// It is quick enough for a slider and adds no noise on the way, so a sample changes smoothly with the start.
const SAMPLER = "dpmpp";

const host = byId("generate-late");
const redraw = viewpoint.attach(find("canvas", HTMLCanvasElement, host), (pen, area) => {
  if (result.answer) drawSamples(pen, area, [result.answer.samples]);
});
const showStart = slider(
  byId("generate-start"),
  { label: "Start at step", min: 0, max: STARTS.length - 1, step: 1, format: (i) => `${formatCount(STARTS[i])} of 1,000` },
  (i) => settings.set({ start: STARTS[i] }, { dragged: true }),
);

/** @type {Result<Samples>} */
const result = new Result(host, {
  load: async (order, signal) => /** @type {Samples} */ (await fetchJson(order, signal)),
  show: redraw,
  describe(answer) {
    showFacts(byId("generate-late-facts"), {
      "Noise at that step, σ": answer?.start_sigma ? formatLength(answer.start_sigma, 3) : "…",
      "Network calls, by DPM-Solver++": answer ? formatCount(answer.evaluations) : "…",
    });
  },
  name: () => `${viewpoint.model?.name}-start-${settings.values.start}`,
  csv: ({ samples }) => (viewpoint.model ? sampleRows(viewpoint.model, samples) : []),
});

/**
 * @param {Showing} subject
 * @param {{seed: number, start: number}} values
 * @param {Promise<unknown>} turn
 */
export function showLateStart({ model, given }, { seed, start }, turn) {
  host.hidden = given.length > 0 || !model.samplers.some(({ name, takes_start }) => name === SAMPLER && takes_start);
  showStart(STARTS.indexOf(start));
  if (host.hidden) result.clear();
  else result.want(samplesOrder(model, { seed, sampler: SAMPLER, start }), turn);
  return result.settled;
}
