// Natural Earth's coastlines and borders, from the page's own host.

import { colour } from "../shell/canvas.js";
import { DEGREE, turnedInto } from "./coordinates.js";

/** The widest map, in degrees of a great circle, for each scale. The first is too small for any: they are true to a kilometre or two. */
const SCALES = [
  { widest: 0.3, scale: "" },
  { widest: 25, scale: "10m" },
  { widest: 130, scale: "50m" },
  { widest: Infinity, scale: "110m" },
];

/** @type {Map<string, Promise<Outline[]>>} */
const fetched = new Map();

/**
 * The stretches of coast and border in a map, at a scale that suits it. There are none if they cannot be fetched.
 * @param {(Interval & {turn?: Interval})[]} extents its longitudes and latitudes
 * @returns {Promise<Outline[]>}
 */
export async function outlinesIn([across, up]) {
  const width = Math.max((across.high - across.low) * Math.cos(((up.low + up.high) / 2) * DEGREE), up.high - up.low);
  const scale = SCALES.find(({ widest }) => width <= widest)?.scale;
  if (!scale) return [];
  const all = fetched.get(scale) ?? fetchOutlines(scale);
  fetched.set(scale, all);
  const inside = (/** @type {number[]} */ [east, north]) => {
    const turned = turnedInto(east, across.turn, across);
    return north >= up.low && north <= up.high && turned >= across.low && turned <= across.high;
  };
  return (await all).flatMap((line) => stretches(line, (from, to) => inside(from) || inside(to)));
}

/** @param {string} scale */
async function fetchOutlines(scale) {
  try {
    const response = await fetch(`outlines/countries-${scale}.json`);
    return outlinesOf(await response.json());
  } catch {
    fetched.delete(scale);
    return [];
  }
}

/**
 * An arc that two countries share is a border. One that is followed backwards is named by its number's complement.
 * @param {Topology} topology
 */
function outlinesOf({ objects, arcs, transform: { scale, translate } }) {
  const uses = new Uint8Array(arcs.length);
  for (const arc of objects.countries.geometries.flatMap((country) => country.arcs?.flat(2) ?? [])) uses[Math.max(arc, ~arc)]++;
  // Edges along the date line and round the south pole only close a polygon.
  const onCut = (/** @type {number[]} */ [east, north]) => Math.abs(east) > 179.999 || north < -89.5;
  return arcs.flatMap((steps, number) => {
    let at = translate;
    const places = steps.map(([east, north]) => {
      at = [at[0] + east * scale[0], at[1] + north * scale[1]];
      return at;
    });
    return stretches({ places, isBorder: uses[number] > 1 }, (from, to) => !onCut(from) || !onCut(to));
  });
}

/**
 * The parts of a line that are left when only some of its edges are kept.
 * @param {Outline} line
 * @param {(from: number[], to: number[]) => boolean} keeps
 */
function stretches({ places, isBorder }, keeps) {
  /** @type {Outline[]} */
  const parts = [];
  let start = 0;
  for (let i = 1; i <= places.length; i++) {
    if (i < places.length && keeps(places[i - 1], places[i])) continue;
    if (i - start > 1) parts.push({ places: places.slice(start, i), isBorder });
    start = i;
  }
  return parts;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Framing} scene
 * @param {Outline[]} outlines
 */
export function drawOutlines(pen, scene, outlines) {
  const [coasts, borders] = [new Path2D(), new Path2D()];
  for (const { places, isBorder } of outlines) traceLine(isBorder ? borders : coasts, scene, places);
  pen.save();
  pen.clip(scene.outline());
  Object.assign(pen, { strokeStyle: colour("ink"), lineWidth: 0.8, lineJoin: "round", globalAlpha: 0.8 });
  pen.stroke(coasts);
  pen.globalAlpha = 0.55;
  pen.stroke(borders);
  pen.restore();
}

/**
 * Adds the parts of a line that are in sight to a path.
 * @param {Path2D} path
 * @param {Projection} projection
 * @param {number[][]} places
 */
export function traceLine(path, projection, places) {
  const { opaque, leap = Infinity } = projection;
  let last = NaN;
  for (const place of places) {
    const [x, y, nearness] = projection.place(place);
    const seen = !opaque || nearness >= 0;
    if (seen && Math.abs(x - last) < leap) path.lineTo(x, y);
    else path.moveTo(x, y);
    last = seen ? x : NaN;
  }
}
