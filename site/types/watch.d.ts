// What the Watch view's jobs send. The sources are wasm/watch.go, geometry/shape/sketch.go and diffusion/phase/film.go.

type Polyline = [number, number, number][];

interface Sketch {
  lines: Polyline[];
  core: Polyline[];
  thickness: number;
  ribs: Polyline[];
  extent: number;
  planar: boolean;
  radius: number;
  /** Two parts of the shape, with their shares of its length or area. */
  parts: { name: string; share: number }[];
  /** The least distance between the ends of two pieces, for a shape with edges. */
  edge_gap: number | null;
}

interface Film {
  steps: number[];
  noise: number[];
  outside: number[];
  particles: Float32Array;
  /** How many particles end in each of the sketch's parts. */
  ends: number[];
}

interface Arrows {
  steps: number[];
  places: Float32Array;
  pulls: Float32Array;
}

interface Findings {
  sketch: Sketch;
  film: Film;
  arrows: Arrows;
}

/** What to run: a shape as the command names it, and where and how its particles start. */
interface Experiment {
  spec: string;
  ambient: number;
  start: number;
  seed: number;
}

/** What has been computed of an experiment so far. The particles come in several films. */
interface Footage {
  experiment: Experiment;
  sketch: Sketch;
  films: Film[];
  arrows?: Arrows;
  complete: boolean;
}

/** An orthographic view. The place (x, y, z) is drawn at centre + (x·right[0] + y·right[1], x·down[0] + y·down[1] + z·down[2]). */
interface Lens {
  centre: [number, number];
  right: [number, number];
  down: [number, number, number];
  /** The unit vector towards the viewer. */
  near: [number, number, number];
  /** The pixels in a length of 1. */
  unit: number;
}
