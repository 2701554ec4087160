// What the page says of each example. Their points come from wasm/internal/preset, whose test holds them to these words.

export const GOOD = { peanut: "Peanut", knot: "Knot", torus: "Torus", ellipse: "Ellipse in 16-D" };
export const FAILING = { sparse: "Sparse", noisy: "Noisy", crossing: "Crossing" };

/** @type {Record<keyof typeof GOOD | keyof typeof FAILING, string>} */
export const NOTES = {
  peanut: "Two things can stop a tube from growing: a tight bend, or a narrow gap. Here it meets itself across the waist first.",
  knot: "Strands that are far apart along the curve pass close in space, and their gap limits the tube.",
  torus: "A surface’s tube lies on both sides of it. This one grows until its inner side meets itself, all along the ring’s core.",
  ellipse: "Noise in all sixteen coordinates hides nothing: the shape is still a curve, and its tips limit the tube.",
  sparse: "Twenty-four points fit many curves. A sharp bend could hide between any two, so a radius would be a guess.",
  noisy: "The scatter is a good part of the radius at the tips, so a wiggle of the curve cannot be told from noise.",
  crossing: "Right beside the crossing, a point has two nearest points on the curve. No tube fits, however thin.",
};
