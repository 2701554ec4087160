// Shares the phase curves out over the processor's cores. The Go side is wasm/curves.go.

import { Engine } from "./engine.js";

// There are under thirty late starts, and beyond this many workers the tubes take longer than they do.
const MOST_WORKERS = 8;
// Each helper holds some copies of a cloud's kernel, and all of them together may be sent this much.
const MOST_KERNEL_BYTES = 100e6;

/** The pool. Only the view in sight traces curves, so the views share it. */
const helpers = Array.from({ length: Math.min(navigator.hardwareConcurrency || 1, MOST_WORKERS) - 1 }, () => new Engine());

/** Stands in for an engine, for a job that leads curves. It ends as if that job had found "run" and "curves" too. */
export class Team {
  #lead;
  /** @type {Trace | undefined} */
  #trace;

  /** @param {Engine} lead */
  constructor(lead) {
    this.#lead = lead;
  }

  /**
   * @param {Job} job
   * @param {Listeners} listeners
   * @returns {Promise<boolean>} false if the job was cancelled or replaced
   */
  async run(job, listeners) {
    this.cancel();
    const trace = new Trace(this.#lead, job, listeners);
    this.#trace = trace;
    try {
      return await trace.run();
    } finally {
      trace.stop();
    }
  }

  cancel() {
    this.#trace?.stop();
  }
}

/** One tracing of the curves. */
class Trace {
  #lead;
  #job;
  #listeners;
  #stopped = false;
  #hasTubes = false;
  /** @type {Findings["kernel"] | undefined} */
  #kernel;
  /** @type {Set<number>} */
  #steps = new Set();
  /** @type {number[]} The steps that nobody has taken, with the longest run last. */
  #waiting = [];
  /** @type {LateRun[]} */
  #runs = [];

  /**
   * @param {Engine} lead
   * @param {Job} job
   * @param {Listeners} listeners
   */
  constructor(lead, job, listeners) {
    this.#lead = lead;
    this.#job = job;
    this.#listeners = listeners;
  }

  async run() {
    let announce = () => {};
    const announced = new Promise((resolve) => (announce = () => resolve(true)));
    const leading = this.#lead.run(this.#job, {
      ...this.#listeners,
      kernel: (kernel) => void (this.#kernel = kernel),
      steps: (steps) => {
        this.#add(steps);
        announce();
      },
    });
    const begun = Promise.race([announced, leading]);
    await Promise.all([this.#follow(leading), ...helpers.map((_, place) => this.#help(place, begun, leading))]);
    return this.#ask(this.#lead, { name: "finishCurves", options: { runs: this.#runs } }, this.#listeners);
  }

  stop() {
    if (this.#stopped) return;
    this.#stopped = true;
    for (const engine of [this.#lead, ...helpers]) engine.cancel();
  }

  /** @param {number[]} steps */
  #add(steps) {
    this.#waiting = [...this.#waiting, ...steps.filter((step) => !this.#steps.has(step))].sort((a, b) => a - b);
    this.#steps = new Set(steps);
  }

  /** @param {Promise<boolean>} leading */
  async #follow(leading) {
    this.#hasTubes = await leading;
    if (this.#hasTubes) await this.#startLate(this.#lead);
    else this.#stopped = true;
  }

  /**
   * @param {number} place in the pool
   * @param {Promise<unknown>} begun
   * @param {Promise<boolean>} leading
   */
  async #help(place, begun, leading) {
    if (!(await begun)) return;
    const [helper, kernel] = [helpers[place], this.#kernel];
    if (kernel && (place + 1) * kernel.points.byteLength > MOST_KERNEL_BYTES) return;
    await this.#ask(helper, { name: kernel ? "joinKernel" : "joinShape", options: { ...this.#job.options, ...kernel } }, {});
    await this.#startLate(helper);
    // The tubes add a few steps.
    await leading;
    await this.#startLate(helper);
  }

  /** @param {Engine} engine takes steps until none is waiting */
  async #startLate(engine) {
    const run = (/** @type {LateRun} */ late) => {
      this.#runs.push(late);
      this.#listeners.run?.(late);
      if (this.#hasTubes) this.#listeners.progress?.({ stage: "starting late", done: this.#runs.length / this.#steps.size });
    };
    while (this.#waiting.length > 0 && !this.#stopped) {
      await this.#ask(engine, { name: "lateStart", options: { step: this.#waiting.pop() } }, { run });
    }
  }

  /**
   * @param {Engine} engine
   * @param {Job} job
   * @param {Listeners} listeners
   */
  async #ask(engine, job, listeners) {
    if (this.#stopped) return false;
    const finished = await engine.run(job, listeners);
    this.#stopped ||= !finished;
    return finished;
  }
}
