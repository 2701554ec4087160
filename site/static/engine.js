/** Runs one job at a time in a worker. */
export class Engine {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {((finished: boolean) => void) | undefined} */
  #settle;

  /**
   * Starts a job, in place of any that is still running.
   * @param {Job} job
   * @param {Listeners} listeners
   * @returns {Promise<boolean>} false if the job was cancelled or replaced
   */
  run(job, listeners) {
    if (this.#settle) this.cancel();
    const worker = (this.#worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" }));
    return new Promise((resolve, reject) => {
      this.#settle = resolve;
      const fail = (/** @type {string} */ message) => {
        reject(new Error(message));
        this.cancel();
      };
      worker.onerror = () => fail("the page’s worker could not be started; reload the page");
      worker.onmessage = (/** @type {MessageEvent<WorkerMessage>} */ { data }) => {
        if (data.kind !== "end") return listeners[data.kind]?.(JSON.parse(data.json));
        if (data.error !== null) return fail(data.error);
        this.#settle = undefined;
        resolve(true);
      };
      worker.postMessage(job);
    });
  }

  /** Go never yields to the worker's event loop, so the only way to stop it is to end the worker. */
  cancel() {
    this.#worker?.terminate();
    this.#settle?.(false);
    this.#worker = this.#settle = undefined;
  }
}
