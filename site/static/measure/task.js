import { progressBar } from "../shell/controls.js";
import { byId, messageOf } from "../shell/page.js";

/** A place on the page where jobs show their progress, can be cancelled, and say what went wrong. */
export class Task {
  #bar;
  #problem;
  /** @type {{engine: import("../shell/engine.js").Engine} | undefined} */
  #running;

  /**
   * @param {string} bar the id of an empty element
   * @param {string} problem the id of an alert
   * @param {() => void} [onCancel]
   */
  constructor(bar, problem, onCancel) {
    this.#problem = byId(problem);
    this.#bar = progressBar(byId(bar), () => {
      this.stop();
      onCancel?.();
    });
  }

  /**
   * @param {import("../shell/engine.js").Engine} engine
   * @param {string} stage what to show until the job reports its own
   * @param {Job} job
   * @param {Listeners} listeners
   * @returns {Promise<boolean>} whether the job ran to its end
   */
  async run(engine, stage, job, listeners) {
    this.stop();
    const running = (this.#running = { engine });
    this.show(stage);
    const finished = await engine.run(job, { progress: this.#bar.show, ...listeners }).catch((error) => {
      if (this.#running === running) this.#problem.textContent = messageOf(error).replace("with --columns", "under “Other columns”");
      return false;
    });
    if (this.#running !== running) return false;
    this.#running = undefined;
    this.#bar.hide();
    return finished;
  }

  get running() {
    return Boolean(this.#running);
  }

  /** @param {string} stage */
  show(stage) {
    this.#bar.show({ stage });
  }

  stop() {
    this.#running?.engine.cancel();
    this.#running = undefined;
    this.#bar.hide();
    this.#problem.textContent = "";
  }
}
