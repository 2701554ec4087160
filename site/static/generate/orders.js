// Each request that the view makes, with the curl and tubular commands that repeat it.

import { apiAddress, hasToken } from "../shell/api.js";
import { pathOf, shellWord } from "../shell/command.js";
import { columnNames, isBareSphere } from "./coordinates.js";
import { givenFlags, givenObject } from "./given.js";
import { NDJSON } from "./request.js";

// A picture's worth of numbers is kept small enough to parse between two frames of an animation.
const USUAL_NUMBERS = 40_000;
const MOST_NUMBERS = 200_000;
const STREAM_NUMBERS = 600_000;
const GEODESIC_STOPS = 12;
const DENSITY_ROWS = 90;
// Shares of the most that the server gives in one request, which is half a minute's work.
const SDE_SHARE = 1 / 4;
const ESTIMATE_SHARE = 1 / 10;
const [FEWEST_FOR_ESTIMATE, MOST_FOR_ESTIMATE] = [1000, 30_000];

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high wins over low
 */
function wholeWithin(value, low, high) {
  return Math.floor(Math.min(Math.max(value, low), high));
}

/**
 * How many samples a picture holds. It is the same for all samplers in sight, so that their times compare.
 * @param {ModelInfo} model
 * @param {SamplerInfo} [rival]
 */
export function sampleCount({ image, dimension, samplers }, rival) {
  const [fewest, most] = image ? [15, 40] : [200, 1500];
  const limits = samplers.filter(({ name }) => name !== "sde").map(({ max_n }) => max_n);
  if (rival?.name === "sde") limits.push(Math.max(1, SDE_SHARE * rival.max_n));
  return wholeWithin(USUAL_NUMBERS / dimension, fewest, Math.min(most, MOST_NUMBERS / dimension, ...limits));
}

/**
 * @param {ModelInfo} model
 * @param {string} route
 */
function routeOf({ name }, route = "") {
  return `v1/models/${encodeURIComponent(name)}${route && "/"}${route}`;
}

/**
 * @param {ModelInfo} model
 * @param {string} route
 * @param {string} verb
 * @param {Record<string, string | number | string[]>} fields each is also one of the verb's flags
 * @param {Condition[]} given
 * @returns {Order}
 */
function order(model, route, verb, fields, given = []) {
  const flags = Object.entries(fields).flatMap(([name, value]) => [name === "n" ? "-n" : `--${name}`, String(value)]);
  return {
    path: routeOf(model, route),
    digest: model.digest,
    fields: given.length > 0 ? { ...fields, given: givenObject(given) } : fields,
    command: [verb, pathOf(model), ...flags, ...givenFlags(given), "-o", `${verb}.${model.image ? "png" : "csv"}`],
  };
}

/**
 * @param {ModelInfo} model
 * @param {{seed: number, sampler: string, start?: number}} fields
 */
export function samplesOrder(model, fields) {
  return order(model, "sample", "sample", { n: sampleCount(model), ...fields });
}

/**
 * @param {ModelInfo} model
 * @param {{n: number, seed: number, sampler?: string}} fields
 * @param {Condition[]} given
 * @returns {Order}
 */
export function trajectoriesOrder(model, fields, given) {
  const samples = order(model, "sample", "sample", fields, given);
  const frames = wholeWithin(STREAM_NUMBERS / (fields.n * model.dimension), 6, 101);
  return { ...samples, fields: { ...samples.fields, frames }, accept: NDJSON };
}

/**
 * @param {ModelInfo} model
 * @param {number} seed
 */
export function geodesicOrder(model, seed) {
  return order(model, "interpolate", "interpolate", { n: GEODESIC_STOPS, seed });
}

/**
 * The server remembers the usual grid of a sphere or a torus, so that one is asked for without any choice.
 * @param {ModelInfo} model
 * @param {number[]} columns
 * @param {Condition[]} given
 */
export function densityOrder(model, columns, given) {
  const isUsual = model.surface && !model.types;
  if (isUsual && given.length === 0) return order(model, "density-grid", "density", { rows: DENSITY_ROWS });
  // The command would take a comma in a name for the next column.
  const names = columns.map((column) => columnNames(model)[column]).map((name, i) => (/[,"]/.test(name) ? String(columns[i] + 1) : name));
  const samples = wholeWithin(ESTIMATE_SHARE * model.samplers[0].max_n, FEWEST_FOR_ESTIMATE, MOST_FOR_ESTIMATE);
  return order(model, "density-grid", "density", { ...(!isBareSphere(model) && { columns: names }), samples }, given);
}

/**
 * @param {ModelInfo} model
 * @returns {Order}
 */
export function descriptionOrder(model) {
  return { path: routeOf(model), digest: model.digest, command: ["models", pathOf(model), "--json"] };
}

/**
 * The token itself is never written: the shell takes it from the environment.
 * @param {Order} order
 */
export function curlLine({ path, fields, accept }) {
  const parts = [
    `curl ${shellWord(apiAddress + path)}`,
    hasToken() && '-H "Authorization: Bearer $TUBULAR_TOKEN"',
    accept && `-H ${shellWord(`Accept: ${accept}`)}`,
    fields && `-d ${shellWord(JSON.stringify(fields))}`,
  ];
  return parts.filter(Boolean).join(" \\\n  ");
}
