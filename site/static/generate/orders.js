// Each request that the view makes, with the curl and tubular commands that repeat it.

import { apiAddress, hasToken } from "../shell/api.js";
import { pathOf, shellWord } from "../shell/command.js";
import { NDJSON } from "./request.js";

// A picture's worth of numbers is kept small enough to parse between two frames of an animation.
const USUAL_NUMBERS = 40_000;
const MOST_NUMBERS = 200_000;
const STREAM_NUMBERS = 600_000;
const GEODESIC_STOPS = 12;

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high wins over low
 */
function wholeWithin(value, low, high) {
  return Math.floor(Math.min(Math.max(value, low), high));
}

/**
 * How many samples a picture holds. It is the same for all samplers, so that their times compare.
 * @param {ModelInfo} model
 */
function sampleCount({ image, dimension, samplers }) {
  const [fewest, most] = image ? [15, 40] : [200, 1500];
  // The view never asks for the SDE, whose limit is the lowest.
  const limits = samplers.filter(({ name }) => name !== "sde").map(({ max_n }) => max_n);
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
 * @param {Record<string, string | number>} fields each is also one of the verb's flags
 * @returns {Order}
 */
function order(model, route, verb, fields) {
  const flags = Object.entries(fields).flatMap(([name, value]) => [name === "n" ? "-n" : `--${name}`, value]);
  return { path: routeOf(model, route), fields, command: [verb, pathOf(model), ...flags, "-o", `${verb}.${model.image ? "png" : "csv"}`] };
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
 * @param {{seed: number, sampler: string}} fields
 * @returns {Order}
 */
export function trajectoriesOrder(model, fields) {
  const samples = samplesOrder(model, fields);
  const frames = wholeWithin(STREAM_NUMBERS / (sampleCount(model) * model.dimension), 6, 101);
  return { ...samples, fields: { ...samples.fields, frames }, accept: NDJSON };
}

/**
 * @param {ModelInfo} model
 * @param {number} seed
 */
export function geodesicOrder(model, seed) {
  return order(model, "interpolate", "interpolate", { n: GEODESIC_STOPS, seed });
}

/** @param {ModelInfo} model */
export function densityOrder(model) {
  return order(model, "density-grid", "density", { rows: 90 });
}

/**
 * @param {ModelInfo} model
 * @returns {Order}
 */
export function descriptionOrder(model) {
  return { path: routeOf(model), command: ["models", pathOf(model), "--json"] };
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
