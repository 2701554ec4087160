// What the Go side sends. The sources are wasm/jobs.go, geometry/scene, geometry/reach and serve/wire.go.

type Position = [number, number, number];

interface Scene {
  positions: Position[];
  strays: number;
  flat: boolean;
  points: number;
  dim: number;
  variance: number;
}

interface Scale {
  levels: number[];
  low: number;
  high: number;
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
  noise: number;
  components: number;
  edges: boolean;
  local_radius: { p50: number | null } | null;
  points_used: number;
}

/** What a job can report, by kind. */
interface Findings {
  cloud: { scene: Scene; file: FileAccount };
  radius: { result: Measurement; witness: Position[] };
  shading: Scale | null;
}
