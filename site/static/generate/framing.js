// The part of each axis that a picture shows.

import { DEGREE, inRadians } from "./coordinates.js";

/** The share of the samples, at each end of a coordinate, that may fall outside the picture. */
const STRAYS = 0.002;
/** The room on each side of the samples, as a share of their range. A map has more, to show where they lie. */
const MARGIN = 0.04;
const MAP_MARGIN = 0.25;
/** A close-up that would take more than this share of a turn, or of the globe's height, shows the whole. */
const MOST_CLOSE_UP = 2 / 3;
/** The least height of a map, in degrees: about a metre. */
const LEAST_MAP = 1e-5;

export const WORLD = [{ low: -180, high: 180 }, { low: -90, high: 90 }];

/**
 * Extents that hold nearly all of some points.
 * @param {ColumnAxis[]} axes
 * @param {number[][]} points
 * @param {boolean} onSphere whether the axes are a longitude and a latitude
 * @returns {Extent[]}
 */
export function framePoints(axes, points, onSphere) {
  const ranges = axes.map((axis, i) => rangeOf(axis, points.map((point) => point[i])));
  const framed = onSphere ? mapRound(ranges[0], ranges[1]) : ranges.map((range, i) => withRoom(axes[i], range));
  return axes.map((axis, i) => ({ ...axis, ...framed[i] }));
}

/**
 * The extents that a density's cells fill, in the axes' own units.
 * @param {ColumnAxis[]} axes
 * @param {DensityGrid} grid
 * @returns {Extent[]}
 */
export function frameGrid(axes, grid) {
  return [grid.x, grid.y].map(({ values }, i) => {
    const { turn } = axes[i];
    const unit = turn && inRadians(turn) ? DEGREE : 1;
    const half = values.length > 1 ? (values[1] - values[0]) / 2 : 0.5;
    const range = { low: unit * (values[0] - half), high: unit * (values[values.length - 1] + half) };
    return { ...axes[i], ...(turn && goesRound({ ...range, turn }) ? { low: turn.low, high: turn.high } : range) };
  });
}

/**
 * Whether an extent is a whole turn.
 * @param {Interval & {turn?: Interval}} extent
 */
export function goesRound({ low, high, turn }) {
  return turn !== undefined && high - low > 0.999 * (turn.high - turn.low);
}

/**
 * The shortest range that holds nearly all of some values. Angles may run on past their seam.
 * @param {ColumnAxis} axis
 * @param {number[]} values
 * @returns {Interval}
 */
function rangeOf({ turn }, values) {
  const sorted = Array.from(Float64Array.from(values).sort());
  const strays = Math.floor(STRAYS * sorted.length);
  const plain = { low: sorted.at(strays) ?? 0, high: sorted.at(-1 - strays) ?? 0 };
  if (!turn) return plain;
  const twice = [...sorted, ...sorted.map((angle) => angle + turn.high - turn.low)];
  const arcs = sorted.map((low, i) => ({ low, high: twice[i + sorted.length - 1 - 2 * strays] }));
  return arcs.reduce((best, arc) => (arc.high - arc.low < best.high - best.low ? arc : best), plain);
}

/**
 * A range with a margin. It is never empty.
 * @param {ColumnAxis} axis
 * @param {Interval} range
 * @returns {Interval}
 */
function withRoom({ labels, turn }, { low, high }) {
  if (labels) return { low: -0.5, high: labels.length - 0.5 };
  if (turn && high - low > MOST_CLOSE_UP * (turn.high - turn.low)) return { low: turn.low, high: turn.high };
  const margin = high - low > 1e-9 * Math.abs(high) ? MARGIN * (high - low) : 1;
  return { low: low - margin, high: high + margin };
}

/**
 * The map round some longitudes and latitudes: a region, the cap round a pole, or the whole globe.
 * @param {Interval} longitudes
 * @param {Interval} latitudes
 * @returns {Interval[]}
 */
function mapRound(longitudes, latitudes) {
  const [across, up] = [longitudes, latitudes].map(({ low, high }) => (1 + 2 * MAP_MARGIN) * (high - low));
  const middle = (latitudes.low + latitudes.high) / 2;
  if (across > MOST_CLOSE_UP * 360) {
    const cap = Math.max((1 + MAP_MARGIN) * (90 - Math.min(Math.abs(latitudes.low), Math.abs(latitudes.high))), LEAST_MAP);
    if (cap >= 90 * MOST_CLOSE_UP || latitudes.low * latitudes.high < 0) return WORLD;
    return [WORLD[0], middle > 0 ? { low: 90 - cap, high: 90 } : { low: -90, high: cap - 90 }];
  }
  // Places along one line still get a map of fair proportions.
  const parallel = Math.cos(middle * DEGREE);
  const height = Math.max(up, (across * parallel) / 2, LEAST_MAP);
  if (height > MOST_CLOSE_UP * 180) return WORLD;
  const width = Math.min(Math.max(across, height / parallel), MOST_CLOSE_UP * 360);
  const west = (longitudes.low + longitudes.high - width) / 2;
  const south = Math.min(Math.max(middle - height / 2, -90), 90 - height);
  return [{ low: west, high: west + width }, { low: south, high: south + height }];
}
