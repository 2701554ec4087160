// What the Generate view takes from the API (see /openapi.json), and what its modules pass each other.

interface Factor {
  kind: string;
  dimension: number;
  curvature: number;
  radius: number | null;
}

interface Space {
  signature: string;
  factors: Factor[];
}

interface SamplerInfo {
  name: string;
  evaluations: number;
  takes_start: boolean;
  max_n: number;
}

interface ImageShape {
  height: number;
  width: number;
  channels: number;
}

interface ColumnType {
  type: "number" | "time" | "label";
  labels?: string[];
  layout?: string;
}

interface ModelInfo {
  name: string;
  kind: string;
  about?: string;
  digest: string;
  dimension: number;
  columns?: string[];
  /** A table's columns. Its samples hold labels and dates as text, which cellReader turns into numbers. */
  types?: ColumnType[];
  image?: ImageShape;
  manifold?: Space;
  angles?: string;
  longitude_first?: number[];
  latent?: Space;
  samplers: SamplerInfo[];
  surface?: boolean;
  routes: string[];
}

/** Points or images, one to a row. */
type Table = number[][];

interface Samples {
  seed: number;
  sampler: string;
  evaluations: number;
  digest: string;
  columns?: string[];
  start_sigma?: number;
  samples: Table;
}

interface SampleFrame {
  call: number;
  sigma: number;
  particles: Table;
}

type StreamRecord =
  | ({ type: "start"; frames: number } & Omit<Samples, "samples">)
  | ({ type: "frame" } & SampleFrame)
  | { type: "done"; seconds: number }
  | { type: "error"; error: string };

interface Geodesic {
  distance: number;
  latents: Table;
  samples: Table;
}

interface DensityGrid {
  x: { name: string; values: number[] };
  y: { name: string; values: number[] };
  log_density: Table;
  low: number;
  high: number;
  blur: number;
}

/** A request to the API. One without fields is a GET. */
interface ApiCall {
  path: string;
  fields?: Record<string, string | number>;
  accept?: string;
}

/** A request, with the words of the tubular command that gives the same numbers. */
interface Order extends ApiCall {
  command: (string | number)[];
}

/** Lays points out on a canvas. */
interface Projection {
  /** Right, down, and how near the viewer, from -1 to 1. */
  place(point: number[]): [number, number, number];
  /** Whether what lies behind the middle is hidden, as on a globe. */
  opaque?: boolean;
  /** A move of more pixels than this went round the back of a map, and is not drawn. */
  leap?: number;
}

/** A rectangle of a canvas, in CSS pixels. */
interface Area {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** The part of one coordinate that is in sight. */
interface Extent {
  name: string;
  low: number;
  high: number;
}
