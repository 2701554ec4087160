// One sampler's trajectories: streamed, played as they arrive, and timed.

import { playButton, slider } from "../shell/controls.js";
import { find, formatCount, formatLength } from "../shell/page.js";
import { sampleRows } from "./coordinates.js";
import { trajectoriesOrder } from "./orders.js";
import { drawSamples } from "./picture.js";
import { Playback } from "./playback.js";
import { fetchRecords } from "./request.js";
import { Result } from "./result.js";
import { viewpoint } from "./viewpoint.js";

/** @typedef {Samples & {seconds: number, frames: SampleFrame[]}} Run */

/** @type {Record<string, string | undefined>} */
const TITLES = {
  tube: "The tube sampler",
  ddpm: "DDPM",
  mixture: "The mixture’s flow",
  ode: "The probability flow",
  sde: "The SDE",
  plain: "The plain prior",
  masked: "A column at a time",
};

/** @param {number} seconds */
export function formatTime(seconds) {
  const rounded = Number(seconds.toPrecision(2));
  return rounded < 1 ? `${Number((1000 * rounded).toPrecision(2))} ms` : `${rounded} s`;
}

export class Lane {
  #host;
  #leads;
  #redraw;
  #showPlaying;
  #playback = new Playback(() => this.#showMoment());
  /** @type {SampleFrame[]} */
  #frames = [];
  /** @type {((frame: number) => void) | undefined} */
  #showSlider;
  /** @type {Result<Run>} */
  result;

  /**
   * @param {HTMLElement} host
   * @param {{leads: boolean, onChange: () => void}} role the lane that leads frames the pictures of all
   */
  constructor(host, { leads, onChange }) {
    host.append(find("#generate-lane", HTMLTemplateElement).content.cloneNode(true));
    this.#host = host;
    this.#leads = leads;
    this.#redraw = viewpoint.attach(find("canvas", HTMLCanvasElement, host), (pen, area) => {
      const { moment, length } = this.#playback;
      if (this.#frames.length > 0) drawSamples(pen, area, this.#frames.map(({ particles }) => particles), moment, length);
    });
    this.#showPlaying = playButton(find(".play", HTMLButtonElement, host), () =>
      this.#playback.playing ? this.#playback.seek(Math.round(this.#playback.moment)) : this.#playback.play(),
    );
    this.result = new Result(host, {
      load: (order, signal) => this.#load(order, signal),
      show: (run) => this.#show(run),
      describe: (run) => {
        this.#write(".time", run ? formatTime(run.seconds) : "…");
        onChange();
      },
      name: () => `${viewpoint.model?.name}-${this.result.answer?.sampler}`,
      csv: ({ samples }) => (viewpoint.model ? sampleRows(viewpoint.model, samples) : []),
    });
  }

  /**
   * @param {Showing} subject
   * @param {SamplerInfo | undefined} sampler none hides the lane
   * @param {{n: number, seed: number}} fields
   * @param {Promise<unknown>} [turn]
   */
  want({ model, given }, sampler, fields, turn) {
    this.#host.hidden = !sampler;
    if (!sampler) return this.result.clear();
    // Under conditions the server chooses the sampler, and says so in its answer.
    const chosen = given.length > 0 ? undefined : sampler;
    const order = trajectoriesOrder(model, { ...fields, ...(chosen && { sampler: chosen.name }) }, given);
    if (this.result.want(order, turn)) this.#name(chosen);
  }

  /** @param {{name: string, evaluations: number}} [sampler] */
  #name(sampler) {
    this.#write("h3", sampler ? (TITLES[sampler.name] ?? sampler.name) : "Under the conditions");
    this.#write(".calls", sampler ? `${formatCount(sampler.evaluations)} ${sampler.evaluations === 1 ? "call" : "calls"}` : "");
  }

  /**
   * @param {Order} order
   * @param {AbortSignal} signal
   * @returns {Promise<Run>}
   */
  async #load(order, signal) {
    let [heading, seconds] = [/** @type {Omit<Samples, "samples">} */ ({}), 0];
    this.result.answer = undefined;
    this.#show(undefined);
    for await (const record of fetchRecords(order, signal)) {
      if (record.type === "start") {
        const { seed, sampler, evaluations, digest, columns } = record;
        heading = { seed, sampler, evaluations, digest, columns };
        this.#name({ name: sampler, evaluations });
        this.#begin(record.frames);
      } else if (record.type === "frame") {
        this.#take(record, heading.evaluations);
      } else {
        seconds = record.seconds;
      }
    }
    return { ...heading, seconds, samples: this.#frames[this.#frames.length - 1].particles, frames: this.#frames };
  }

  /** @param {number} length */
  #begin(length) {
    const format = (/** @type {number} */ i) => this.#describe(i);
    const range = { label: "Progress", min: 0, max: Math.max(1, length - 1), step: 1, format };
    this.#showSlider = slider(find(".scrub", HTMLElement, this.#host), range, (frame) => this.#playback.seek(frame));
    this.#playback.begin(length);
  }

  /**
   * @param {SampleFrame} frame
   * @param {number} calls
   */
  #take({ call, sigma, particles }, calls) {
    this.#frames.push({ call, sigma, particles });
    this.result.report("sampling", calls > 0 ? call / calls : 1);
    if (this.#leads) viewpoint.frame(particles, false);
    this.#playback.arrive();
  }

  /** @param {Run | undefined} run */
  #show(run) {
    if (!run) {
      this.#frames = [];
      this.#begin(0);
      this.#playback.seek(0);
    }
    if (this.#leads) viewpoint.frame(run?.samples ?? [], run !== undefined);
  }

  #showMoment() {
    this.#showSlider?.(Math.round(this.#playback.moment));
    this.#showPlaying(this.#playback.playing);
    this.#host.classList.toggle("still", this.#playback.length < 2);
    this.#redraw();
  }

  /** @param {number} index */
  #describe(index) {
    const frame = this.#frames.at(index);
    return frame ? `call ${formatCount(frame.call)}, noise σ = ${formatLength(frame.sigma, 3)}` : "";
  }

  /**
   * @param {string} selector
   * @param {string} text
   */
  #write(selector, text) {
    find(selector, HTMLElement, this.#host).textContent = text;
  }
}
