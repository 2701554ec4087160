// A model's columns as the axes of a picture.

import { timeReader } from "./times.js";

export const DEGREE = Math.PI / 180;

/** The dots of one label are spread over this share of its place on an axis, so that their number shows. */
const JITTER = 0.6;
/** The multiples of these fill a square evenly, so that two axes of labels do not spread their dots along a line. */
const JITTER_STEPS = [0.7548776662, 0.569840291, 0.4142135624];

/** @param {ModelInfo} model */
export function columnNames({ columns, types, dimension }) {
  return columns ?? Array.from({ length: dimension }, (_, i) => `x${types?.[i].source ?? i + 1}`);
}

/**
 * A column's type. Without a table's types, all are numbers.
 * @param {ModelInfo} model
 * @param {number} column
 * @returns {ColumnType}
 */
export function typeOf({ types }, column) {
  return types?.[column] ?? { type: "number" };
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
 * Whether a model's samples are points of one ordinary sphere, in its own three coordinates.
 * @param {ModelInfo} model
 */
export function isBareSphere({ manifold, places }) {
  const [factor, ...others] = manifold?.factors ?? [];
  return !places && factor?.kind === "sphere" && factor.dimension === 2 && others.length === 0;
}

/**
 * The place on the Earth whose longitude and latitude these columns are, in either order.
 * @param {ModelInfo} model
 * @param {number[]} columns
 */
export function placeOf({ places = [] }, columns) {
  return places.find(({ longitude, latitude }) => columns.length === 2 && columns.includes(longitude) && columns.includes(latitude));
}

/**
 * The axes that show some columns. A place has its longitude first, and one column is shown against the samples' numbers.
 * @param {ModelInfo} model
 * @param {number[]} columns
 * @returns {ColumnAxis[]}
 */
export function axesOf(model, columns) {
  const halfTurns = { low: -180, high: 180 };
  if (isBareSphere(model)) {
    return [
      { name: "longitude (°)", turn: halfTurns, read: ([x, y]) => Math.atan2(y, x) / DEGREE },
      { name: "latitude (°)", read: ([x, y, z]) => Math.atan2(z, Math.hypot(x, y)) / DEGREE },
    ];
  }
  const place = placeOf(model, columns);
  if (place) return [{ turn: halfTurns, ...axisOf(model, place.longitude, 0) }, axisOf(model, place.latitude, 1)];
  const axes = columns.map((column, i) => axisOf(model, column, i));
  return axes.length > 1 ? axes : [...axes, { name: "sample", read: (_, index) => index + 1 }];
}

/**
 * @param {ModelInfo} model
 * @param {number} column
 * @param {number} position among the picture's axes
 * @returns {ColumnAxis}
 */
function axisOf(model, column, position) {
  const name = columnNames(model)[column];
  const { type, labels = [], layout = "" } = typeOf(model, column);
  if (type === "label") {
    const indexOf = labelReader(model, column);
    return { name, labels, read: (sample, i) => indexOf(sample) + JITTER * (((i * JITTER_STEPS[position]) % 1) - 0.5) };
  }
  if (type === "time") {
    const secondsOf = timeReader(layout);
    return { name, isTime: true, read: (sample) => secondsOf(String(sample[column])) };
  }
  const turn = model.turns?.find((angle) => angle.column === column);
  const inDegrees = turn ? !inRadians(turn) : model.places?.some(({ longitude, latitude }) => [longitude, latitude].includes(column));
  const unit = inDegrees && !name.includes("°") ? " (°)" : "";
  return { name: name + unit, ...(turn && { turn }), read: (sample) => sample[column] };
}

/** @param {Interval} turn */
export function inRadians({ low, high }) {
  return high - low < 360;
}

/**
 * Reads the index of a sample's label. Labels that are all numbers or booleans come as those, and not as text.
 * @param {ModelInfo} model
 * @param {number} column
 * @returns {(sample: number[]) => number}
 */
export function labelReader(model, column) {
  const { labels = [] } = typeOf(model, column);
  const asText = new Map(labels.map((label, i) => [label, i]));
  const asNumber = new Map(labels.map((label, i) => [Number(label), i]));
  const asLowerCase = new Map(labels.map((label, i) => [label.toLowerCase(), i]));
  return ({ [column]: cell }) => asText.get(String(cell)) ?? asNumber.get(cell) ?? asLowerCase.get(String(cell)) ?? 0;
}

/**
 * An angle as it is written within half a turn of the middle of a range. Any other value stays as it is.
 * @param {number} value
 * @param {Interval | undefined} turn
 * @param {Interval} range
 */
export function turnedInto(value, turn, { low, high }) {
  if (!turn || (value >= low && value <= high)) return value;
  const period = turn.high - turn.low;
  return value - period * Math.round((value - (low + high) / 2) / period);
}
