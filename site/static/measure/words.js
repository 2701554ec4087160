// Puts a measurement on the page in words.

import { byId, formatCount, formatLength, showFacts } from "../shell/page.js";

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

export function clearWords() {
  for (const id of ["radius", "facts", "measure-method", "columns-used", "measure-caption"]) byId(id).textContent = "";
  delete byId("radius").dataset.value;
  byId("result").hidden = true;
}

/** @param {Findings["cloud"]} cloud */
export function describeCloud({ scene: { positions, points, dim, variance, strays, flat }, file }) {
  const subset = positions.length < points ? `Showing ${formatCount(positions.length)} of ` : "";
  const axes = dim > 3 ? `, on three principal axes that hold ${Math.floor(100 * variance + 0.01)}% of the variance` : "";
  const outside = strays > 0 ? `; ${formatCount(strays)} far outside the picture` : "";
  const space = `${dim} dimension${dim > 1 ? "s" : ""}`;
  byId("measure-caption").textContent = `${subset}${formatCount(points)} points in ${space}${axes}${outside}.${flat ? "" : " Drag or use the arrow keys to turn."}`;
  if (!file) return;
  const omissions = file.left_out?.map(({ part, reason }) => `${part} (${reason})`);
  byId("columns-used").textContent = `Columns used: ${abridged(file.columns_used)}.${omissions ? ` Left out: ${abridged(omissions)}.` : ""}`;
}

/** @param {string[]} items */
function abridged(items) {
  return items.length > 9 ? `${items.slice(0, 7).join(", ")} … ${items.at(-1)} (${items.length} in all)` : items.join(", ");
}

/**
 * @param {Measurement} result
 * @param {boolean} ofCloud an equation has no points to count
 */
export function describeResult(result, ofCloud) {
  const { verdict, radius, limited_by: limit, interval: [low, high] } = result;
  byId("result").hidden = false;
  byId("verdict").textContent = VERDICTS[verdict];
  byId("explanation").textContent = radius !== null && limit ? LIMITS[limit] : sentence(result.reason ?? "");
  if (radius === null) {
    byId("interval").textContent = high ? `It is at most ${formatLength(high, 3)}, in the data’s units.` : "";
  } else {
    // A narrow interval gets the digits that tell its ends apart.
    const digits = [4, 5, 6, 7, 8].find((count) => formatLength(low, count) !== formatLength(high ?? Infinity, count)) ?? 9;
    byId("radius").textContent = formatLength(radius, digits);
    byId("radius").classList.toggle("long", digits > 6);
    byId("measure-method").textContent = `Found by ${result.method}.`;
    byId("radius").dataset.value = String(radius);
    byId("interval").textContent = `Between ${formatLength(low, digits)} and ${formatLength(high ?? Infinity, digits)}`;
  }
  showFacts(byId("facts"), {
    "Radius of the tightest bend, R1": lengthOrNull(result.r1),
    "Half the narrowest gap, R2": lengthOrNull(result.r2),
    // Away from a crossing the shape is sound. Sparse or noisy points support no such figure.
    "Median local radius": verdict === "singular" ? lengthOrNull(result.local_radius?.p50 ?? null) : null,
    "Dimension of the shape": String(result.dimension),
    "Pieces": result.components > 1 ? String(result.components) : null,
    "Edges": result.edges ? `yes${radius === null ? "" : ": the radius is the interior’s"}` : null,
    "Noise": result.noise === null ? null : formatLength(result.noise, 2),
    "Points used": ofCloud ? formatCount(result.points_used) : null,
    "Of them, outliers": result.outliers ? formatCount(result.outliers) : null,
    "Duplicates merged": result.duplicates ? formatCount(result.duplicates) : null,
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
