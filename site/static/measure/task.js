import { progressBar, showProblem } from "../shell/controls.js";
import { byId } from "../shell/page.js";

/**
 * @typedef {object} Reactions
 * @property {() => void} retry
 * @property {() => void} [onCancel]
 * @property {(message: string) => string} [reword] turns the command's advice into the page's
 */

/** @param {string} message */
function nameTheField(message) {
  return message.replace("with --columns", "under “Other columns”");
}

/** A place on the page where jobs show their progress, can be cancelled, and say what went wrong. */
export class Task {
  #bar;
  #problem;
  #reactions;
  /** @type {{runner: Runner} | undefined} */
  #running;

  /**
   * @param {string} bar the id of an empty element
   * @param {string} problem the id of an alert
   * @param {Reactions} reactions
   */
  constructor(bar, problem, reactions) {
    this.#problem = byId(problem);
    this.#reactions = reactions;
    this.#bar = progressBar(byId(bar), () => {
      this.stop();
      reactions.onCancel?.();
    });
  }

  /**
   * @param {Runner} runner
   * @param {string} stage what to show until the job reports its own
   * @param {Job} job
   * @param {Listeners} listeners
   * @returns {Promise<boolean>} whether the job ran to its end
   */
  async run(runner, stage, job, listeners) {
    this.stop();
    const running = { runner };
    this.#running = running;
    this.show(stage);
    const finished = await runner.run(job, { progress: this.#bar.show, ...listeners }).catch((error) => {
      const { retry, reword = nameTheField } = this.#reactions;
      if (this.#running === running) showProblem(this.#problem, error, retry, reword);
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
    this.#running?.runner.cancel();
    this.#running = undefined;
    this.#bar.hide();
    this.#problem.textContent = "";
  }
}
