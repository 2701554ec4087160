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
  /** Another word for each label. */
  names?: string[];
  layout?: string;
  step?: number;
  /** Its number in a training file without names, from 1. */
  source?: number;
}

interface ModelInfo {
  name: string;
  kind: string;
  about?: string;
  digest: string;
  dimension: number;
  columns?: string[];
  /** A table's columns. Its samples hold labels and dates as text, which an axis reads as numbers. */
  types?: ColumnType[];
  image?: ImageShape;
  manifold?: Space;
  classes?: ColumnType;
  places?: { longitude: number; latitude: number }[];
  turns?: ({ column: number } & Interval)[];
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
  x: { name: string; values: number[]; labels?: string[] };
  y: { name: string; values: number[]; labels?: string[] };
  log_density: Table;
  low: number;
  high: number;
  blur: number;
  samples?: number;
}

/** A request to the API. One without fields is a GET. */
interface ApiCall {
  path: string;
  fields?: Record<string, unknown>;
  /** That of the model which must answer. */
  digest?: string;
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
  /** A move of more pixels than this went round the back of a map or far out of sight, and is not drawn. */
  leap?: number;
}

/** A projection with its frame and its guides. */
interface Framing extends Projection {
  outline(): Path2D;
  drawGuides(pen: CanvasRenderingContext2D): void;
  /** The point under a pixel, where there is only one. */
  lift?(x: number, y: number): number[];
}

/** A rectangle of a canvas, in CSS pixels. */
interface Area {
  left: number;
  top: number;
  width: number;
  height: number;
}

interface Interval {
  low: number;
  high: number;
}

/** One coordinate of a picture. A label is at its index, and a time at its seconds from 1970. */
interface ColumnAxis {
  name: string;
  read(sample: number[], index: number): number;
  labels?: string[];
  isTime?: boolean;
  /** The turn in which the model writes an angle. */
  turn?: Interval;
}

/** The part of an axis that is in sight. */
type Extent = ColumnAxis & Interval;

interface Tick {
  value: number;
  text: string;
}

/** How a model is looked at. Columns count from 0. */
interface Look {
  columns: number[];
  /** The column of labels that colours the dots. */
  colour?: number;
  /** Whether a whole sphere is shown as a map. */
  flat: boolean;
}

/** A column that can be given, or an image's class. */
interface Givable extends ColumnType {
  name: string;
  column: number;
}

interface Condition {
  target: Givable;
  /** Some labels, or the two ends of a range with null for an open one. */
  values: (string | number | null)[];
}

/** What the results are of. */
interface Showing {
  model: ModelInfo;
  columns: number[];
  given: Condition[];
}

/** A stretch of coast or border, as longitudes and latitudes. */
interface Outline {
  places: number[][];
  isBorder: boolean;
}

/** What is used of a TopoJSON file. Its arcs are steps on a lattice. */
interface Topology {
  objects: { countries: { geometries: { arcs?: number[][] | number[][][] }[] } };
  arcs: number[][][];
  transform: { scale: number[]; translate: number[] };
}
