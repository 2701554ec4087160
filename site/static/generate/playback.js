// Plays frames at a pace that the eye can follow, however fast or slowly they arrive.

import { prefersStillness } from "../shell/page.js";

const SECONDS_A_FRAME = 0.4;
const LONGEST_SECONDS = 6;
/** A longer gap, as in a hidden tab, is not made up for. */
const LONGEST_TICK_SECONDS = 0.25;

export class Playback {
  /** A frame's index, or a fraction between two. */
  moment = 0;
  playing = false;
  /** The number of frames that there will be. */
  length = 0;
  #arrived = 0;
  #request = 0;
  #onMove;

  /** @param {() => void} onMove */
  constructor(onMove) {
    this.#onMove = onMove;
  }

  /** @param {number} length */
  begin(length) {
    [this.length, this.#arrived] = [length, 0];
    this.seek(0);
    this.playing = true;
  }

  /** Takes note of one more frame. Under reduced motion nothing plays, and the last frame is shown once it has come. */
  arrive() {
    this.#arrived++;
    if (!this.playing) return;
    if (!prefersStillness()) this.#advance();
    else if (this.#arrived === this.length) this.seek(Infinity);
    else this.#onMove();
  }

  /** Plays on from here, or again from the start. */
  play() {
    if (this.moment >= this.#arrived - 1) this.moment = 0;
    this.playing = true;
    this.#advance();
    this.#onMove();
  }

  /**
   * Stops at a moment, or at the newest frame if that has not come.
   * @param {number} moment
   */
  seek(moment) {
    cancelAnimationFrame(this.#request);
    [this.#request, this.playing] = [0, false];
    this.moment = Math.max(0, Math.min(moment, this.#arrived - 1));
    this.#onMove();
  }

  #advance(before = performance.now()) {
    this.#request ||= requestAnimationFrame((now) => {
      const seconds = Math.min(Math.max(0, now - before) / 1000, LONGEST_TICK_SECONDS);
      this.#request = 0;
      this.moment = Math.max(0, Math.min(this.moment + seconds / Math.min(SECONDS_A_FRAME, LONGEST_SECONDS / this.length), this.#arrived - 1));
      this.playing = this.moment < this.length - 1;
      if (this.moment < this.#arrived - 1) this.#advance(now);
      this.#onMove();
    });
  }
}
