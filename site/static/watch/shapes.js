// The paper's shapes, as the page offers them.

/** @typedef {{name: string, dim: number, sizes: {key: string, label: string, usual: number}[]}} Offer */

export const SMALLEST = 0.3;
export const LARGEST = 4;

/** @satisfies {Record<string, Offer>} */
export const SHAPES = {
  ellipse: { name: "Ellipse", dim: 2, sizes: [{ key: "a", label: "Half width", usual: 3 }, { key: "b", label: "Half depth", usual: 1.3 }] },
  arcs: { name: "Arcs", dim: 2, sizes: [{ key: "a", label: "One radius", usual: 1 }, { key: "b", label: "The other", usual: 2 }] },
  torus: { name: "Torus", dim: 3, sizes: [{ key: "R", label: "Ring radius", usual: 3 }, { key: "r", label: "Minor radius", usual: 1 }] },
  circle: { name: "Circle", dim: 2, sizes: [{ key: "r", label: "Radius", usual: 1 }] },
  sphere: { name: "Sphere", dim: 3, sizes: [{ key: "r", label: "Radius", usual: 1 }] },
  points: { name: "Points", dim: 2, sizes: [{ key: "r", label: "Half the gap", usual: 1 }] },
};

/**
 * Turns settings into a shape that exists. A size that is not set, or is 0, takes its usual value.
 * @param {{shape: keyof typeof SHAPES, a: number, b: number, ambient: number}} settings
 */
export function resolve({ shape, a, b, ambient }) {
  const offer = SHAPES[shape];
  const sizes = offer.sizes.map(({ usual }, i) => [a, b][i] || usual);
  // A torus must keep its hole.
  if (shape === "torus") sizes[1] = Math.min(sizes[1], Number((sizes[0] - 0.1).toFixed(6)));
  const spec = `${shape}:${offer.sizes.map(({ key }, i) => `${key}=${sizes[i]}`).join(",")}`;
  return { offer, sizes, spec, ambient: Math.max(ambient, offer.dim) };
}
