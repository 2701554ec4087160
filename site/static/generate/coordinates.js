// Which of a model's columns a picture shows, and what they are called.

export const DEGREE = Math.PI / 180;

/** @param {ModelInfo} model */
export function columnNames({ columns, dimension }) {
  return columns ?? Array.from({ length: dimension }, (_, i) => `x${i + 1}`);
}

/**
 * The columns that can be drawn, counted from 0, with a table's numbers first. Only dates that begin with their year can be read.
 * @param {ModelInfo} model
 */
export function drawableColumns({ types, dimension }) {
  const all = Array.from({ length: dimension }, (_, i) => i);
  if (!types) return all;
  const numbers = all.filter((i) => types[i].type === "number");
  const others = all.filter((i) => types[i].type === "label" || types[i].layout?.startsWith("2006"));
  return [...numbers, ...others];
}

/**
 * Reads one column of a sample as a number: a label's index, or a date's year.
 * @param {ModelInfo} model
 * @param {number} column
 * @returns {(sample: number[]) => number}
 */
export function cellReader({ types }, column) {
  const { type, labels = [] } = types?.[column] ?? { type: "number" };
  const year = 365.2425 * 86_400_000;
  if (type === "time") return (sample) => 1970 + (Date.parse(String(sample[column])) || 0) / year;
  if (type !== "label") return (sample) => sample[column];
  return ({ [column]: cell }) => (typeof cell === "number" ? cell : labels.indexOf(String(cell)));
}

/**
 * Samples as the rows of a CSV file, under their columns' names.
 * @param {ModelInfo} model
 * @param {Table} samples
 */
export function sampleRows(model, samples) {
  return [columnNames(model), ...samples];
}

/**
 * Whether a model's samples are places on one ordinary sphere.
 * @param {ModelInfo} model
 */
export function isGlobe({ manifold }) {
  const [factor, ...others] = manifold?.factors ?? [];
  return factor?.kind === "sphere" && factor.dimension === 2 && others.length === 0;
}

/**
 * Whether all of a model's columns are angles, which wrap round.
 * @param {ModelInfo} model
 */
export function isAngular({ manifold, angles }) {
  const asAngles = (/** @type {Factor} */ { kind, dimension }) =>
    kind === "torus" || (kind === "sphere" && ((dimension === 1 && angles) || (dimension === 2 && angles === "latlon")));
  return manifold?.factors.every(asAngles) ?? false;
}

/**
 * Reads a sample of a sphere or of two angles as a place on a map: across and up, in degrees within ±180.
 * @param {ModelInfo} model
 * @returns {(sample: number[]) => number[]}
 */
export function mapReader(model) {
  const wrap = (/** @type {number} */ angle) => (angle > 180 ? angle - 360 : angle);
  if (!isGlobe(model)) {
    const unit = model.angles === "degrees" || model.angles === "latlon" ? 1 : DEGREE;
    return (angles) => angles.map((angle) => wrap(angle / unit));
  }
  if (model.angles !== "latlon") return ([x, y, z]) => [Math.atan2(y, x) / DEGREE, Math.atan2(z, Math.hypot(x, y)) / DEGREE];
  return model.longitude_first?.length ? ([east, north]) => [wrap(east), north] : ([north, east]) => [wrap(east), north];
}
