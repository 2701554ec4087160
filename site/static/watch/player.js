import { playButton, slider } from "../shell/controls.js";
import { LAST_STEP } from "../shell/curves.js";
import { byId, find } from "../shell/page.js";

const RUN_SECONDS = 12;
const REST_SECONDS = 3;

// Time runs evenly in the square root of the step, as the charts do, since most happens near the end.
const stepAt = (/** @type {number} */ time) => LAST_STEP * (1 - Math.min(time, 1)) ** 2;
const timeAt = (/** @type {number} */ step) => 1 - Math.sqrt(step / LAST_STEP);

/** The play button and the time slider. */
export class Player {
  /** The step at which each showing begins. */
  first = LAST_STEP;
  #time = 0;
  #frame = 0;
  #showPlaying;
  #showTime;
  #onStep;

  /**
   * @param {(step: number) => string} describe
   * @param {() => void} onStep is called whenever the step has changed
   * @param {(step: number | undefined) => void} onRequest hears the visitor ask to rest at a step, or to play
   */
  constructor(describe, onStep, onRequest) {
    this.#onStep = onStep;
    const range = { label: "Time", min: 0, max: 1, step: 0.002, format: (/** @type {number} */ time) => describe(Math.round(stepAt(time))) };
    this.#showTime = slider(byId("watch-time"), range, (time) => onRequest(this.#stepTowards(time)));
    this.#showPlaying = playButton(find("#watch-play", HTMLButtonElement), () => onRequest(this.playing ? Math.round(this.step) : undefined));
  }

  get step() {
    const step = stepAt(this.#time);
    return this.playing ? Math.min(step, this.first) : Math.round(step);
  }

  get playing() {
    return this.#frame !== 0;
  }

  /**
   * Near the end an arrow key moves the slider by less than a step, and must still move it.
   * @param {number} time
   */
  #stepTowards(time) {
    const step = Math.round(stepAt(time));
    return step === this.step ? Math.min(Math.max(step - Math.sign(time - this.#time), 0), LAST_STEP) : step;
  }

  /** @param {number} step */
  rest(step) {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    this.#showPlaying(false);
    this.#moveTo(timeAt(step));
  }

  play() {
    if (this.playing) return;
    this.#showPlaying(true);
    if (this.#time >= 1) this.#time = 0;
    let last = performance.now();
    const tick = (/** @type {number} */ now) => {
      this.#frame = requestAnimationFrame(tick);
      // A tab that was out of sight goes on where it stopped.
      const time = this.#time + Math.min(Math.max(now - last, 0), 250) / 1000 / RUN_SECONDS;
      last = now;
      this.#moveTo(Math.max(time > 1 + REST_SECONDS / RUN_SECONDS ? 0 : time, timeAt(this.first)));
    };
    this.#frame = requestAnimationFrame(tick);
  }

  /** @param {number} time */
  #moveTo(time) {
    const restingAtEnd = this.playing && time > 1 && this.#time > 1;
    this.#time = time;
    if (!restingAtEnd) this.refresh();
  }

  refresh() {
    this.#showTime(Math.min(this.#time, 1));
    this.#onStep();
  }
}
