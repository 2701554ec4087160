// What every result has round its picture: one request at a time, its progress or failure, its commands and its files.

import { tubular } from "../shell/command.js";
import { commandLine, progressBar, segmented } from "../shell/controls.js";
import { exportButtons } from "../shell/export.js";
import { find, make, messageOf } from "../shell/page.js";
import { askForToken, recover } from "./connection.js";
import { curlLine } from "./orders.js";
import { NeedsToken, Passing, pause, restLeft } from "./request.js";
import { reactions } from "./settings.js";

/** The least time between two of a result's requests, however fast a slider moves. */
const REQUEST_GAP_MS = 250;
/** A request that fails this often in a row, though the server answers others, is left to the visitor. */
const MOST_RETRIES = 5;

/** @type {Result<unknown>[]} */
const results = [];

/** Gives up all unfinished requests. They are made again when next wanted. */
export function abandonRequests() {
  for (const result of results) result.abandon();
}

/** Empties all results, as for another model. */
export function clearResults() {
  for (const result of results) result.clear();
}

/** @template Answer */
export class Result {
  #host;
  #load;
  #show;
  #describe;
  #progress;
  #showCurl;
  #showTubular;
  #exports = make("div");
  #problem = make("p", { className: "problem", role: "alert" });
  #retry = make("button", { type: "button", className: "small", onclick: () => this.#tryAgain() }, "Try again");
  #controller = new AbortController();
  #sentAt = -Infinity;
  #failures = 0;
  /** @type {Order | undefined} */
  #order;
  /** @type {Answer | undefined} The last whole answer, whose picture stays until the next has come. */
  answer;
  /** Resolves when the newest request has ended, in whatever way. */
  settled = Promise.resolve();

  /**
   * @param {HTMLElement} host holds a canvas, and an empty .status and .sources. Its data-state is waiting, working, done or failed.
   * @param {object} kind
   * @param {(order: Order, signal: AbortSignal) => Promise<Answer>} kind.load
   * @param {(answer: Answer | undefined) => void} kind.show
   * @param {(current: Answer | undefined) => void} [kind.describe] writes the numbers, which never outlast their settings
   * @param {() => string} kind.name of the exported files
   * @param {(answer: Answer) => Iterable<(string | number | null)[]>} kind.csv
   */
  constructor(host, { load, show, describe, name, csv }) {
    this.#host = host;
    this.#load = load;
    this.#show = show;
    this.#describe = describe;
    const [working, programs] = [make("div"), make("div")];
    const [curl, local] = [make("div", { className: "curl" }), make("div", { className: "tubular", hidden: true })];
    segmented(programs, "The command to show", { curl: "curl", tubular: "tubular" }, (program) => {
      curl.hidden = program !== "curl";
      local.hidden = program !== "tubular";
    })("curl");
    find(".status", HTMLElement, host).append(working, make("div", { className: "failure" }, this.#problem, this.#retry));
    find(".sources", HTMLElement, host).append(programs, this.#exports, curl, local);
    this.#progress = progressBar(working, () => this.#fail(new Error("Cancelled.")));
    this.#showCurl = commandLine(curl);
    this.#showTubular = commandLine(local);
    exportButtons(this.#exports, {
      name,
      json: () => this.answer,
      csv: () => (this.answer ? csv(this.answer) : []),
      png: () => [find("canvas", HTMLCanvasElement, host)],
    });
    results.push(/** @type {Result<unknown>} */ (this));
  }

  /** The answer, if it is that of the settings in sight. */
  get current() {
    return this.#host.dataset.state === "done" ? this.answer : undefined;
  }

  /**
   * Asks for this order in place of any other, unless it is the one in hand, and reports whether it did.
   * @param {Order} order
   * @param {Promise<unknown>} [turn] is waited for first
   */
  want(order, turn) {
    if (JSON.stringify(order) === JSON.stringify(this.#order)) return false;
    this.#order = order;
    this.#controller.abort();
    this.#controller = new AbortController();
    this.#showCurl(curlLine(order));
    this.#showTubular(tubular(...order.command));
    this.#enter("waiting");
    this.report(restLeft() > 0 ? "waiting, as the server asked" : "waiting for its turn");
    this.settled = this.#run(order, this.#controller.signal, turn);
    return true;
  }

  /**
   * @param {string} stage
   * @param {number} [done] the share
   */
  report(stage, done) {
    this.#progress.show({ stage, done });
  }

  abandon() {
    if (this.#host.dataset.state === "done") return;
    this.#controller.abort();
    this.#order = undefined;
  }

  clear() {
    this.#controller.abort();
    this.#order = this.answer = undefined;
    this.#failures = 0;
    delete this.#host.dataset.state;
    this.#show(undefined);
    this.#describe?.(undefined);
  }

  /** Rendering also asks again for every other result that the server's absence cost. */
  #tryAgain() {
    this.#order = undefined;
    this.#failures = 0;
    reactions.render();
  }

  /**
   * @param {Order} order
   * @param {AbortSignal} signal
   * @param {Promise<unknown>} [turn]
   */
  async #run(order, signal, turn) {
    try {
      await turn;
      await pause(Math.max(this.#sentAt + REQUEST_GAP_MS - performance.now(), restLeft()));
      signal.throwIfAborted();
      this.#sentAt = performance.now();
      this.#host.dataset.state = "working";
      this.report("asking the server");
      const answer = await this.#load(order, signal);
      signal.throwIfAborted();
      this.answer = answer;
      this.#failures = 0;
      this.#show(answer);
      this.#enter("done");
    } catch (error) {
      if (!signal.aborted) this.#fail(error);
    }
  }

  /** @param {unknown} error */
  #fail(error) {
    if (error instanceof Passing) {
      this.#failures++;
      const retries = this.#failures <= MOST_RETRIES;
      if (retries) recover(this.#failures);
      // Those that wait for their turn would only meet the same.
      const stalled = results.filter((result) => result === this || result.#host.dataset.state === "waiting");
      for (const result of stalled) result.#stall(retries ? `${error.message} This page will try again.` : error.message);
      return;
    }
    this.#stop(messageOf(error));
    if (error instanceof NeedsToken) {
      this.#order = undefined;
      askForToken();
    }
  }

  /**
   * Fails until the result is next wanted.
   * @param {string} problem
   */
  #stall(problem) {
    this.#order = undefined;
    this.#stop(problem);
  }

  /** @param {string} problem */
  #stop(problem) {
    this.#controller.abort();
    this.answer = undefined;
    this.#show(undefined);
    this.#enter("failed", problem);
  }

  /** @param {"waiting" | "done" | "failed"} state */
  #enter(state, problem = "") {
    this.#host.dataset.state = state;
    this.#problem.textContent = problem;
    this.#retry.hidden = state !== "failed";
    this.#progress.hide();
    this.#describe?.(this.current);
    // Until then the picture is not the one that the commands give.
    for (const button of this.#exports.querySelectorAll("button")) button.disabled = state !== "done";
  }
}
