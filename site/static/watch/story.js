// Says in words what the picture and the curves show.

import { formatLength } from "../shell/page.js";
import { sharesAtEnd, sharesOutside, valueAt } from "./footage.js";
import { percent } from "./tally.js";

/** @typedef {import("../shell/curves.js").Curves} Curves */

/**
 * @param {Footage} footage
 * @param {Curves} curves
 * @param {number} step
 * @returns {[string, string]} a headline, and the sentences after it
 */
export function narrate(footage, curves, step) {
  const { start } = footage.experiment;
  if (step > start) return ["Skipped.", `This run leaves out the early steps. Its particles appear at step ${start}, as plain noise.`];
  const shares = sharesOutside(footage);
  const outside = valueAt(footage.films[0], shares, step);
  const transition = curves.transitions?.find(({ onset, end }) => step <= onset.step && step >= end.step);
  const late = lateStart(curves, start, step);
  if (step < 1) return ending(footage, late);
  // A wide tube holds even the first noise, though the score does not yet lead to the shape.
  if (outside < 0.02 && !isHidden(footage, step)) return ["Inside the tube.", `Nearly every particle now has one nearest point on the shape, and the score leads it there. ${late}`];
  // In few dimensions some of the noise lies in the tube from the start, and that share wavers.
  if (outside < shares[0] - (shares[0] > 0.99 ? 0.03 : 0.1)) {
    return ["Entering the tube.", `The noise has shrunk to the tube’s size, and particles cross its edge. ${late}`];
  }
  if (transition) {
    return ["The transition.", "The particles are sharing themselves out along the shape. A run that starts after this has missed its chance, and gives some parts too many."];
  }
  if (isHidden(footage, step)) return ["Noise.", `The shape is hidden, so the score points to the centre from everywhere. ${late}`];
  return ["The shape shows through.", `The score turns away from the centre, towards the shape. ${late}`];
}

/**
 * @param {Footage} footage
 * @param {string} late what the curves say
 * @returns {[string, string]}
 */
function ending(footage, late) {
  const crowded = sharesAtEnd(footage).find(({ share, due, isOff }) => isOff && share > due);
  if (!crowded) return ["Done.", `Every particle lies on the shape. ${late}`];
  const { name, share, due } = crowded;
  const excess = `${percent(share)} are on the ${name}, where ${percent(due)} are expected`;
  return ["Done, but wrongly.", `Every particle lies on the shape, but ${excess}. ${late}`];
}

/**
 * Whether the noise is wider than the shape, which shrinks as the noise grows.
 * @param {Footage} footage
 * @param {number} step
 */
function isHidden({ films, sketch }, step) {
  const noise = valueAt(films[0], films[0].noise, step);
  return noise > Math.sqrt(1 - noise ** 2) * (sketch.extent - sketch.radius);
}

/**
 * @param {Curves} curves
 * @param {number} start
 * @param {number} step
 */
function lateStart(curves, start, step) {
  const { transitions } = curves;
  if (!transitions?.length) return curves.describe();
  const { onset, middle, end } = transitions[0];
  if (start < middle.step) return `This run began after the transition at step ${middle.step}, so some parts of the shape get too many particles.`;
  if (step > onset.step) return `Little has been decided: a run could start as late as step ${onset.step} and do almost as well.`;
  const when = step < end.step ? "was settled earlier" : "is being settled now";
  return `Their spread along the shape ${when}, in the transition round step ${middle.step} (σ\u00a0=\u00a0${formatLength(middle.sigma, 2)}).`;
}

/** @param {Footage} footage */
export function describeProjection({ sketch, experiment: { ambient } }) {
  if (ambient <= 3) return `The picture shows all ${ambient} dimensions, so it hides nothing.`;
  if (sketch.planar) {
    return `The shape lies in 2 of ${ambient} dimensions, which make the floor. A particle’s height is its distance from the floor in the other ${ambient - 2}, so its distance from the shape is drawn truly.`;
  }
  return `The picture shows 3 of ${ambient} dimensions. Inside and outside are judged in all of them, so a particle can seem to lie in the tube and be far from it.`;
}

/** @param {Footage} footage */
export function describeTube({ sketch: { radius, edge_gap: gap } }) {
  const length = formatLength(radius, 3);
  if (gap === null) return `The tube’s radius is ${length}. In any thicker tube, some point would have two nearest points on the shape.`;
  const caveat = `The shape has edges, so the tube’s radius, ${length}, is that of the interior.`;
  if (gap / 2 >= radius) return caveat;
  return `${caveat} Round the ends the two tubes overlap, and only a radius of ${formatLength(gap / 2, 3)} would keep them apart.`;
}
