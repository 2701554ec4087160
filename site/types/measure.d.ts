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
}

interface Measurement {
  verdict: "resolved" | "sparse" | "noisy" | "singular" | "flat";
  reason?: string;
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
  smoothed?: { scale: number; smoothed_radius: number | null; interval: [number, number] | null; reason?: string }[];
}

interface TubeSummary {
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
  columns: { note: string };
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
  /** The command line that makes the file, if one can. */
  origin?: string;
}

interface Found {
  subject?: Subject;
  scene?: Scene;
  result?: Measurement;
  scale?: Scale | null;
  tube?: TubeSummary;
  /** What the command's -o writes. */
  table?: File;
}

interface Camera {
  /** Pixels to a unit of the scene. */
  zoom: number;
  place: (position: Position) => Position;
}
