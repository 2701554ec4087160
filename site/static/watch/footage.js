import { Engine } from "../shell/engine.js";

// The first batch is small, so that a dragged slider is answered at once.
const BATCHES = [200, 400, 400, 500, 500];
const ARROWS_ACROSS = 24;

/** Films experiments in short jobs. A new experiment takes over after the job in hand, so the worker is never restarted. */
export class Camera {
  #engine = new Engine();
  /** @type {Experiment | undefined} */
  #wanted;
  #busy = false;
  #onNews;

  /** @param {(footage: Footage) => void} onNews is called whenever there is more to show */
  constructor(onNews) {
    this.#onNews = onNews;
  }

  /** @param {Experiment} experiment */
  async film(experiment) {
    this.#wanted = experiment;
    if (this.#busy) return;
    this.#busy = true;
    try {
      for (let filmed; filmed !== this.#wanted; ) await this.#shoot((filmed = this.#wanted));
    } finally {
      this.#busy = false;
    }
  }

  /** @param {Experiment} experiment */
  async #shoot(experiment) {
    /** @type {Footage} */
    const footage = { experiment, sketch: await this.#ask("sketch", experiment), films: [], complete: false };
    const reach = floorRadius(footage.sketch);
    let first = 0;
    for (const particles of BATCHES) {
      footage.films.push(await this.#ask("film", { ...experiment, first, particles }));
      footage.complete = footage.films.length === BATCHES.length;
      this.#onNews(footage);
      if (this.#wanted !== experiment) return;
      footage.arrows ??= await this.#ask("arrows", { ...experiment, reach, spacing: (2 * reach) / ARROWS_ACROSS });
      first += particles;
    }
  }

  /**
   * Runs a job that has one finding, of its own name.
   * @template {"sketch" | "film" | "arrows"} Name
   * @param {Name} name
   * @param {object} options
   */
  async #ask(name, options) {
    /** @type {Findings[Name][]} */
    const found = [];
    await this.#engine.run({ name, options }, { [name]: found.push.bind(found) });
    return found[0];
  }
}

/**
 * How far from the origin the arrows reach: past the tube, and past most of the noise.
 * @param {Sketch} sketch
 */
export function floorRadius(sketch) {
  return Math.max(1.2 * sketch.extent, 3);
}

/**
 * Finds a step between two frames.
 * @param {number[]} steps the frames' steps, which fall
 * @param {number} step
 * @returns {[number, number, number]} the frame before, the frame after, and the way from one to the other
 */
export function between(steps, step) {
  const after = steps.findIndex((frame) => frame <= step);
  if (after <= 0) return after === 0 ? [0, 0, 0] : [steps.length - 1, steps.length - 1, 0];
  return [after - 1, after, (steps[after - 1] - step) / (steps[after - 1] - steps[after])];
}

/**
 * Reads values that belong to a film's frames at any step.
 * @param {Film} film
 * @param {number[]} values
 * @param {number} step
 */
export function valueAt(film, values, step) {
  const [before, after, way] = between(film.steps, step);
  return (1 - way) * values[before] + way * values[after];
}

/** @param {Film} film */
export function countOf(film) {
  return film.particles.length / film.steps.length / 4;
}

/**
 * The share of the filmed particles outside the tube, at each frame.
 * @param {Footage} footage
 */
export function sharesOutside({ films }) {
  const total = films.reduce((sum, film) => sum + countOf(film), 0);
  return films[0].steps.map((_, frame) => films.reduce((sum, film) => sum + film.outside[frame], 0) / total);
}

/** A share is off when it is this many standard errors from its due. */
const OFF_ERRORS = 4;

/**
 * The share of the filmed particles that ends in each part of the shape, beside the share that is due.
 * @param {Footage} footage
 */
export function sharesAtEnd({ films, sketch }) {
  const total = films.reduce((sum, film) => sum + countOf(film), 0);
  return sketch.parts.map(({ name, share: due }, part) => {
    const share = films.reduce((sum, film) => sum + film.ends[part], 0) / total;
    return { name, share, due, isOff: Math.abs(share - due) > OFF_ERRORS * Math.sqrt((due * (1 - due)) / total) };
  });
}
