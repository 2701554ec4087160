import { Chart } from "./chart.js";
import { formatCount, formatLength, make } from "./page.js";

export const LAST_STEP = 1000;
/** An error that grows by this factor is plain to see in the chart, so the words must account for it. */
const NOTICEABLE = 1.25;

/** @type {Axis} */
const STEPS = { label: "step, from noise to data", from: LAST_STEP, to: 0, scale: "root", ticks: [1000, 600, 300, 100, 20, 0], format: String };

/** The two phase charts, filled as wasm/curves.go reports: the share outside the tube, and the late-start distance. */
export class Curves {
  canvases = [make("canvas", { className: "chart", role: "img" }), make("canvas", { className: "chart", role: "img" })];
  /** @type {PhaseCurves | undefined} */
  found;
  /** @type {LateRun[]} by rising step */
  runs = [];
  /** @type {Series[]} */
  #beside = [];
  #charts;

  /**
   * @param {HTMLElement} host gets the two canvases
   * @param {(step: number) => void} [onScrub]
   */
  constructor(host, onScrub) {
    host.append(...this.canvases);
    this.#charts = this.canvases.map((canvas) => new Chart(canvas, onScrub));
    this.clear();
  }

  /**
   * The listeners for a job that a Team runs.
   * @param {() => void} [onNews] is called after each finding
   * @returns {Listeners}
   */
  listeners(onNews) {
    const take = (/** @type {PhaseCurves | undefined} */ found, /** @type {LateRun[]} */ runs) => {
      [this.found, this.runs] = [found, runs];
      this.#show();
      onNews?.();
    };
    return {
      tubes: (found) => take(found, this.runs),
      run: (run) => take(this.found, [...this.runs, run].sort((a, b) => a.step - b.step)),
      curves: (found) => take(found, found.sweeps?.[0].runs ?? []),
    };
  }

  /** undefined until the late starts have ended. */
  get transitions() {
    return this.found?.sweeps?.[0].transitions;
  }

  /** Says what the late starts show, once they have ended. */
  describe() {
    if (!this.transitions) return "";
    if (this.transitions.length > 0) return this.transitions.map(describeTransition).join(" ");
    const [whole, worst] = [this.runs[this.runs.length - 1].w1, Math.max(...this.runs.map((run) => run.w1))];
    const particles = `${formatCount(this.found?.particles ?? 0)} particles`;
    if (worst < NOTICEABLE * whole) return `No transition shows with ${particles}, though there may be one too small to be sure of.`;
    return `A late start takes the error from ${formatLength(whole, 2)} to as much as ${formatLength(worst, 2)}.`
      + ` With ${particles} that rise is too small to be sure of, so there may be a transition.`;
  }

  clear() {
    [this.found, this.runs] = [undefined, []];
    this.#show();
  }

  /** @param {Series[]} series are drawn in the chart of shares too */
  setBeside(series) {
    this.#beside = series;
    this.#show();
  }

  /** @param {number} step */
  cursor(step) {
    for (const chart of this.#charts) chart.cursor(step);
  }

  /** A table with a row for each step, for a CSV file. */
  *rows() {
    yield ["step", "sigma", "outside", "w1", "w1_error", "w2"];
    for (const [step, sigma] of this.found?.sigma.entries() ?? []) {
      const run = this.runs.find((late) => late.step === step);
      yield [step, sigma, this.found?.tubes[0]?.forward?.[step], run?.w1, run?.w1_error, run?.w2];
    }
  }

  #show() {
    const tube = this.found?.tubes[0];
    this.canvases[0].hidden = Boolean(this.found && !tube);
    this.#charts[0].show(shareChart(tube, this.#beside));
    this.#charts[1].show(distanceChart(this.runs, this.transitions, this.found?.floor.w1));
    const steepest = tube?.inflection ? ` It falls fastest at step ${tube.inflection.step}.` : "";
    this.canvases[0].ariaLabel = `Chart of the share of particles outside the tube, by step.${steepest}`;
    this.canvases[1].ariaLabel = `Chart of the distance from the data after a late start, by step. ${this.describe()}`;
  }
}

/** @param {Transition} transition */
function describeTransition({ onset, end }) {
  return `A transition runs from step ${onset.step} (σ = ${formatLength(onset.sigma, 2)}) to step ${end.step}.`;
}

/**
 * @param {PhaseTube | undefined} tube
 * @param {Series[]} beside
 * @returns {ChartContent}
 */
function shareChart(tube, beside) {
  const shares = tube?.forward ?? [];
  return {
    x: STEPS,
    y: { label: "Share outside the tube", from: 0, to: 1, ticks: [0, 0.5, 1], format: (share) => `${100 * share}%` },
    series: [{ label: "the data, noised", x: [...shares.keys()], y: shares, colour: "red" }, ...beside],
    markers: tube?.inflection ? [{ x: tube.inflection.step, label: `steepest at ${tube.inflection.step}`, low: true }] : [],
  };
}

/**
 * @param {LateRun[]} runs
 * @param {Transition[] | undefined} transitions
 * @param {number | undefined} floor
 * @returns {ChartContent}
 */
function distanceChart(runs, transitions, floor) {
  /** @type {Series[]} */
  const series = [{
    label: "distance to the data, W1", colour: "ink", dots: true,
    x: runs.map((run) => run.step), y: runs.map((run) => run.w1), error: runs.map((run) => run.w1_error),
  }];
  if (floor) series.push({ label: "a perfect sampler", x: [0, LAST_STEP], y: [floor, floor], colour: "faint", dashed: true });
  // Sampling error alone should not fill the chart, as if it were a rise.
  const least = 4 * (runs.at(-1)?.w1 ?? 0.25);
  return {
    x: STEPS,
    y: { label: "Error after a late start", from: 0, to: runs.some((run) => run.w1 > least) ? undefined : least },
    series,
    markers: transitions?.map(({ onset, middle, end }) => ({ x: middle.step, label: `transition at ${middle.step}`, span: [onset.step, end.step] })),
  };
}
