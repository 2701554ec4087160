// What the Go side sends. The sources are wasm/measure*.go and the packages that they call.

type Position = [number, number, number];

interface Scene {
  positions: Position[];
  strays: number;
  flat: boolean;
  points: number;
  dim: number;
  variance: number;
  unit: number;
  origin: Position;
  /** The ends of a mesh's edges, as places among the positions. */
  wires?: [number, number][];
}

interface Scale {
  levels: number[];
  low: number;
  high: number;
  percentiles: number[];
}

interface Marks {
  radius?: number;
  spine?: Position[];
  circle?: Position[];
  pair?: Position[];
  singular?: Position[];
}

interface FileAccount {
  columns_used: string[];
  left_out?: { part: string; reason: string }[];
  rows_with_gaps?: number;
}

interface Measurement {
  verdict: "resolved" | "sparse" | "noisy" | "singular" | "flat";
  reason?: string;
  unlike_units?: boolean;
  radius: number | null;
  interval: [number, number | null];
  r1: number | null;
  r2: number | null;
  limited_by: "curvature" | "bottleneck" | null;
  dimension: number;
  noise: number | null;
  components: number;
  edges: boolean;
  local_radius: { p50: number | null } | null;
  method: string;
  points_used: number;
  duplicates: number;
  outliers: number;
  faces?: number;
  smoothed?: Smoothed[];
}

interface Smoothed {
  scale: number;
  smoothed_radius: number | null;
  interval: [number, number] | null;
  reason?: string;
  limited_by: Measurement["limited_by"];
  dimension: number;
  covered: number;
}

interface Dimension {
  dimension: number;
  interval: [number, number];
  noise: number | null;
  method: string;
  plateau: [number, number] | null;
  range: [number, number];
  scales: { scale: number; dimension: number; stderr: number }[];
  pieces?: number[];
  sphere: number | null;
  span: number;
  points_used: number;
  classes?: { label: string; rows: number; dimension: number | null; interval: [number, number] | null }[];
  columns_used: string[];
  label_column?: string;
}

/** A picture of a table. */
interface Overview {
  scene: Scene;
  standardised: boolean;
  classes: string[] | null;
  members: number[] | null;
}

interface TubeSummary {
  radius: number | null;
  smoothed?: Smoothed;
  queries: number;
  inside: number | null;
  mean_distance: number;
  max_distance: number;
}

interface Recipe {
  shape?: string;
  ambient: number;
  points: number;
  noise: number;
}

/** What a job can report, by kind. */
interface Findings {
  cloud: { scene: Scene; file?: FileAccount };
  radius: Measurement;
  picture: { scale: Scale | null; marks: Marks };
  scales: { curve: Smoothed[] | null; chosen: Smoothed | null; follows_scale: boolean };
  dimension: Dimension;
  overview: Overview;
  /** as names the coordinate that each of the file's columns was taken as. */
  queries: { file: FileAccount; as: string[]; as_it_stands: boolean };
  tube: TubeSummary;
  csv: { text: string };
  recipe: Recipe;
  account: { notes?: string[] };
  smoothed: { closed: boolean; smoothing: number };
}

// What the view keeps.

/** A file of points, and the engine whose worker remembers measuring it. */
interface Subject {
  engine: import("../static/shell/engine.js").Engine;
  file: File;
  columns: string[];
  /** The scale at which its shape is smoothed, or 0. */
  scale: number;
  /** The command line that makes the file, if one can. */
  origin?: string;
  /** Where the file is a sample of a zero set, the tube is that of its equations. */
  zeroSet?: { equations: string[]; low: number; high: number };
}

interface Found {
  subject?: Subject;
  cloud?: Findings["cloud"];
  overview?: Overview;
  result?: Measurement;
  /** The shape at the chosen scale. */
  smoothed?: Smoothed | null;
  followsScale?: boolean;
  picture?: Findings["picture"];
  tube?: TubeSummary;
  /** What the command's -o writes. */
  table?: File;
}

interface Camera {
  /** Pixels to a unit of the scene. */
  zoom: number;
  place: (position: Position) => Position;
}
