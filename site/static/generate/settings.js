// The view's settings, which live in the URL.

import { choice, integer, Settings, text } from "../shell/route.js";

/** The DDPM steps that the late-start slider stops at: closest together where samples change most. */
export const STARTS = [1, 5, 10, 20, 30, 40, 50, 60, 80, 100, 120, 140, 160, 180, 200, 250, 300, 400, 500, 750, 1000];

const schema = {
  model: text(),
  seed: integer(1),
  start: { fallback: 160, read: (/** @type {string} */ value) => STARTS.find((start) => String(start) === value) },
  /** The seed of the geodesic's ends, or 0 for the view's own. */
  pair: integer(0),
  /** The columns in the picture, counted from 1, such as 1,2,5. */
  columns: text(),
  /** The column of labels that colours the dots, counted from 1, or none. */
  colour: text(),
  /** The conditions, as the API's JSON. */
  given: text("", 20_000),
  /** Whether a curved model's SDE runs beside its own sampler. */
  slow: choice(["hidden", "shown"]),
  sphere: choice(["globe", "map"]),
  dots: choice(["shown", "hidden"]),
};

/** @typedef {ValuesOf<typeof schema>} Values */

/** What the view does when it is shown or changed, and when it is left. */
export const reactions = { render() {}, hide() {} };

export const settings = new Settings("generate", schema, { render: () => reactions.render(), hide: () => reactions.hide() });
