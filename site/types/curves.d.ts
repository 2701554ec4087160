// The phase curves. The sources are wasm/curves.go and diffusion/phase.

interface Level {
  step: number;
  sigma: number;
}

interface PhaseTube {
  name: string;
  radius: number;
  forward: number[] | null;
  inflection: Level | null;
}

interface LateRun extends Level {
  w1: number;
  w2: number;
  w1_error: number;
}

interface Transition {
  onset: Level;
  middle: Level;
  end: Level;
}

interface PhaseCurves {
  seed: number;
  particles: number;
  sigma: number[];
  tubes: PhaseTube[];
  floor: { w1: number };
  /** null until the last run has ended. */
  sweeps: { runs: LateRun[]; transitions: Transition[] }[] | null;
}

interface Findings {
  /** What a helper needs of a cloud. */
  kernel: { points: Float64Array; center: number[]; spread: number };
  steps: number[];
  tubes: PhaseCurves;
  run: LateRun;
  curves: PhaseCurves;
}
