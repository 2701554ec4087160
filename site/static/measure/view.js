// The Measure view: a file goes to the worker, and what it finds goes on the page.

import { Engine } from "../shell/engine.js";
import { byId, find, formatCount, formatLength, messageOf, showFacts } from "../shell/page.js";
import { Plot } from "../shell/plot.js";

const VERDICTS = {
  resolved: "Injectivity radius, in the file’s units",
  sparse: "Too sparse for a radius",
  noisy: "Too noisy for a radius",
  singular: "Singular, so there is no radius",
  flat: "Flat, so the radius is infinite",
};
const LIMITS = {
  curvature: "Resolved. The tightest bend, ringed in the picture, limits the tube.",
  bottleneck: "Resolved. The narrowest gap, between the two rings in the picture, limits the tube.",
};

const engine = new Engine();
const plot = new Plot(byId("measure-figure"));
const chooser = find("#file", HTMLInputElement);
const columns = find("#columns", HTMLInputElement);
const progress = find("#progress", HTMLProgressElement);
/** @type {File | undefined} */
let chosen;

/** @param {File | undefined} file */
function choose(file) {
  if (!file) return;
  chosen = file;
  columns.value = "";
  byId("file-name").textContent = file.name;
  byId("columns-form").hidden = false;
  void measure(file);
}

/** @param {File} file */
async function measure(file) {
  clear();
  showProgress("Reading the file");
  const options = { columns: columns.value.split(",").filter((name) => name.trim() !== "") };
  try {
    const finished = await engine.run({ name: "measure", file, options }, {
      progress: ({ stage, done }) => showProgress(stage, done),
      cloud: showCloud,
      radius: showRadius,
      shading: showShading,
    });
    if (!finished) return;
  } catch (error) {
    byId("measure-problem").textContent = messageOf(error).replace("with --columns", "below");
  }
  byId("working").hidden = true;
}

function clear() {
  plot.show(null);
  for (const id of ["radius", "measure-problem", "columns-used"]) byId(id).textContent = "";
  for (const id of ["result", "legend"]) byId(id).hidden = true;
  delete byId("radius").dataset.value;
}

/**
 * @param {string} stage
 * @param {number} [done]
 */
function showProgress(stage, done) {
  byId("working").hidden = false;
  byId("progress-stage").textContent = stage;
  if (done === undefined) progress.removeAttribute("value");
  else progress.value = done;
}

/** @param {Findings["cloud"]} found */
function showCloud({ scene, file: { columns_used: used, left_out: leftOut = [] } }) {
  plot.show(scene);
  const omissions = leftOut.map(({ part, reason }) => `${part} (${reason})`);
  byId("columns-used").textContent = `Columns used: ${abridged(used)}.${leftOut.length ? ` Left out: ${abridged(omissions)}.` : ""}`;
  showProgress("Measuring");
}

/** @param {string[]} items */
function abridged(items) {
  return items.length > 9 ? `${items.slice(0, 7).join(", ")} … ${items.at(-1)} (${items.length} in all)` : items.join(", ");
}

/** @param {Findings["radius"]} found */
function showRadius({ result, witness }) {
  const { verdict, radius, limited_by: limit, interval: [low, high] } = result;
  plot.mark(witness, limit === "bottleneck" && witness.length === 2);
  byId("result").hidden = false;
  byId("verdict").textContent = VERDICTS[verdict];
  byId("explanation").textContent = radius !== null && limit ? LIMITS[limit] : (result.reason ?? "");
  if (radius === null) {
    byId("interval").textContent = high === null ? "" : `It is at most ${formatLength(high)}, in the file’s units.`;
  } else {
    // A narrow interval gets the digits that tell its ends apart.
    const digits = [4, 5, 6].find((count) => formatLength(low, count) !== formatLength(high ?? Infinity, count)) ?? 7;
    byId("radius").textContent = formatLength(radius, digits);
    byId("radius").dataset.value = String(radius);
    byId("interval").textContent = `Between ${formatLength(low, digits)} and ${formatLength(high ?? Infinity, digits)}`;
  }
  const lengthOrNone = (/** @type {number | null} */ value) => (value === null ? null : formatLength(value));
  showFacts(byId("facts"), {
    "Dimension of the shape": String(result.dimension),
    "Tightest bend, R1": lengthOrNone(result.r1),
    "Half the narrowest gap, R2": lengthOrNone(result.r2),
    "Median local radius": radius === null ? lengthOrNone(result.local_radius?.p50 ?? null) : null,
    "Noise": formatLength(result.noise, 2),
    "Pieces": result.components > 1 ? String(result.components) : null,
    "Edges": result.edges ? "yes" : null,
    "Points used": formatCount(result.points_used),
  });
  showProgress("Colouring the points");
}

/** @param {Scale | null} scale */
function showShading(scale) {
  plot.shade(scale);
  if (!scale) return;
  byId("legend").hidden = false;
  byId("legend-low").textContent = formatLength(scale.low, 3);
  byId("legend-high").textContent = `${formatLength(scale.high, 3)} or more`;
}

chooser.addEventListener("change", () => choose(chooser.files?.[0]));
// Otherwise choosing a file again, after correcting it, would do nothing.
chooser.addEventListener("click", () => (chooser.value = ""));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  choose(event.dataTransfer?.files[0]);
});
byId("columns-form").addEventListener("submit", (event) => {
  event.preventDefault();
  if (chosen) void measure(chosen);
});
byId("cancel").addEventListener("click", () => {
  engine.cancel();
  byId("working").hidden = true;
  chooser.focus();
});
// A file may have been chosen before this module was loaded.
choose(chooser.files?.[0]);
