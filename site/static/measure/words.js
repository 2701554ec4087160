// Puts a measurement on the page in words.

import { byId, formatCount, formatLength, formatPercent, showFacts } from "../shell/page.js";

const VERDICTS = {
  resolved: "Injectivity radius, in the data’s units",
  sparse: "Too sparse for a radius",
  noisy: "Too noisy for a radius",
  singular: "Singular: no radius",
  flat: "Flat: infinite radius",
};
const LIMITS = {
  curvature: "Resolved. The tightest bend limits the tube: any thicker, and it would fold at the centre of the osculating circle.",
  bottleneck: "Resolved. The narrowest gap limits the tube: any thicker, and it would overlap itself at the bottleneck.",
};
const SMOOTHED = "This is the radius of the shape once all detail finer than the scale is blurred away.";
const FOLLOWS_SCALE = "It is so near the scale that the smoothing sets it, as at a crease.";
const UNLIKE = "For a radius, pick columns of one unit under “Other columns”.";

export function clearWords() {
  for (const id of ["radius", "facts", "measure-method", "columns-used", "measure-caption"]) byId(id).textContent = "";
  delete byId("radius").dataset.value;
  byId("result").hidden = true;
}

/**
 * @param {Scene} scene
 * @param {boolean} standardised
 */
export function describeScene({ positions, points, dim, variance, strays, flat, wires }, standardised) {
  const subset = positions.length < points ? `Showing ${formatCount(positions.length)} of ` : "";
  const things = `${formatCount(points)} ${wires ? "vertices of a mesh" : "points"} in ${dim} dimension${dim > 1 ? "s" : ""}`;
  const scaled = standardised ? ", with each column divided by its spread" : "";
  const axes = dim > 3 ? `, on three principal axes that hold ${Math.floor(100 * variance + 0.01)}% of the variance` : "";
  const outside = strays > 0 ? `; ${formatCount(strays)} far outside the picture` : "";
  const turning = flat ? "" : " Drag or use the arrow keys to turn.";
  byId("measure-caption").textContent = `${subset}${things}${scaled}${axes}${outside}.${turning}`;
}

/** @param {FileAccount} file */
export function describeColumns(file) {
  byId("columns-used").textContent = `Columns used: ${abridged(file.columns_used)}.${describeOmissions(file)}`;
}

/** @param {FileAccount} file */
export function describeOmissions({ left_out: omissions }) {
  return omissions?.length ? ` Left out: ${abridged(omissions.map(({ part, reason }) => `${part} (${reason})`))}.` : "";
}

/** @param {string[]} items */
export function abridged(items) {
  return items.length > 9 ? `${items.slice(0, 7).join(", ")} … ${items.at(-1)} (${items.length} in all)` : items.join(", ");
}

/**
 * @param {string} verdict
 * @param {string} explanation
 */
function headline(verdict, explanation) {
  for (const id of ["radius", "interval", "facts", "measure-method"]) byId(id).textContent = "";
  delete byId("radius").dataset.value;
  byId("result").hidden = false;
  byId("verdict").textContent = verdict;
  byId("explanation").textContent = explanation;
}

/**
 * @param {number} radius
 * @param {[number, number | null]} interval
 */
function showRadius(radius, [low, high]) {
  // A narrow interval gets the digits that tell its ends apart.
  const digits = [4, 5, 6, 7, 8].find((count) => formatLength(low, count) !== formatLength(high ?? Infinity, count)) ?? 9;
  byId("radius").textContent = formatLength(radius, digits);
  byId("radius").classList.toggle("long", digits > 6);
  byId("radius").dataset.value = String(radius);
  byId("interval").textContent = `Between ${formatLength(low, digits)} and ${formatLength(high ?? Infinity, digits)}`;
}

/**
 * Stands in for the verdict on a table, where that would only describe its units.
 * @param {Measurement} result
 */
export function describeUnlikeUnits({ reason }) {
  headline("No radius in unlike units", `${sentence(reason ?? "")} ${UNLIKE}`);
}

/**
 * @param {Measurement} result
 * @param {boolean} ofCloud an equation has no points to count
 * @param {boolean} withDimension whether nothing else beside it gives one
 */
export function describeResult(result, ofCloud, withDimension) {
  const { verdict, radius, limited_by: limit, interval } = result;
  headline(VERDICTS[verdict], radius !== null && limit ? LIMITS[limit] : sentence(result.reason ?? ""));
  if (radius !== null) {
    showRadius(radius, interval);
    byId("measure-method").textContent = `Found by ${result.method}.`;
  } else if (interval[1]) {
    byId("interval").textContent = `It is at most ${formatLength(interval[1], 3)}, in the data’s units.`;
  }
  showFacts(byId("facts"), {
    "Radius of the tightest bend, R1": lengthOrNull(result.r1),
    "Half the narrowest gap, R2": lengthOrNull(result.r2),
    // Away from a crossing the shape is sound. Sparse or noisy points support no such figure.
    "Median local radius": verdict === "singular" ? lengthOrNull(result.local_radius?.p50 ?? null) : null,
    "Dimension of the shape": withDimension ? String(result.dimension) : null,
    "Pieces": result.components > 1 ? String(result.components) : null,
    "Edges": result.edges ? `yes${radius === null ? "" : ": the radius is the interior’s"}` : null,
    "Noise": result.noise === null ? null : formatLength(result.noise, 2),
    "Triangles": result.faces ? formatCount(result.faces) : null,
    "Points used": ofCloud ? formatCount(result.points_used) : null,
    "Of them, outliers": result.outliers ? formatCount(result.outliers) : null,
    "Duplicates merged": result.duplicates ? formatCount(result.duplicates) : null,
  });
}

/**
 * @param {Smoothed} smoothed
 * @param {Measurement} own that of the shape itself
 */
export function describeSmoothed(smoothed, own, followsScale = false) {
  const { scale, smoothed_radius: radius, interval, reason, limited_by: limit, dimension, covered } = smoothed;
  if (radius === null || !interval) return headline(`No radius at scale ${scale}`, `${sentence(reason ?? "")} Try another scale.`);
  headline(`Smoothed radius at scale ${scale}`, followsScale ? `${SMOOTHED} ${FOLLOWS_SCALE}` : SMOOTHED);
  showRadius(radius, interval);
  showFacts(byId("facts"), {
    "Limited by": limit === "bottleneck" ? "the narrowest gap" : "the tightest bend",
    "Dimension at this scale": String(dimension),
    "Points that it speaks for": formatPercent(covered),
    "The shape’s own radius": lengthOrNull(own.radius) ?? (own.verdict === "flat" ? "infinite" : `none: ${own.verdict}`),
  });
}

/** @param {number | null} length */
function lengthOrNull(length) {
  return length === null ? null : formatLength(length);
}

/** @param {string} clause */
function sentence(clause) {
  return clause && `${clause[0].toUpperCase()}${clause.slice(1)}.`;
}
