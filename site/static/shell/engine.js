const UNAVAILABLE = "the WASM client could not be loaded; reload the page, or build the site with ./build.sh";

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

/** Downloads and compiles the client, once for all workers. */
async function compile() {
  const response = await fetch(new URL("../tubular.wasm", import.meta.url));
  if (!response.ok) throw new Error(response.statusText);
  // Compiling as it arrives needs the right type, which not every host sends.
  if (response.headers.get("Content-Type") === "application/wasm") return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** Runs one job at a time in a worker. */
export class Engine {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Promise<void>} */
  #started = Promise.resolve();
  /** @type {((finished: boolean) => void) | undefined} */
  #settle;

  /** Starts the worker ahead of its first job. */
  warm() {
    if (this.#worker) return this.#worker;
    const worker = (this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" }));
    worker.onerror = () => this.#worker === worker && this.#stop();
    this.#started = (compiled ??= compile()).then((client) => worker.postMessage(client));
    this.#started.catch(() => (compiled = undefined));
    return worker;
  }

  /**
   * Starts a job, in place of any that is still running.
   * @param {Job} job
   * @param {Listeners} listeners
   * @returns {Promise<boolean>} false if the job was cancelled or replaced
   */
  run(job, listeners) {
    this.cancel();
    const worker = this.warm();
    return new Promise((resolve, reject) => {
      this.#settle = resolve;
      const fail = (/** @type {string} */ message) => {
        reject(new Error(message));
        if (this.#worker === worker) this.#stop();
      };
      worker.onerror = () => fail(UNAVAILABLE);
      worker.onmessage = (/** @type {MessageEvent<WorkerMessage>} */ { data }) => {
        if (this.#worker !== worker) return;
        if (data.kind !== "end") {
          const value = JSON.parse(data.json);
          return listeners[data.kind]?.(value && Object.assign(value, data.arrays));
        }
        this.#settle = undefined;
        if (data.error === null) resolve(true);
        else reject(new Error(data.error));
      };
      this.#started.then(() => worker.postMessage(job), () => fail(UNAVAILABLE));
    });
  }

  /** Go never yields to the worker's event loop, so the only way to stop a job is to end the worker. */
  cancel() {
    if (this.#settle) this.#stop();
  }

  #stop() {
    this.#worker?.terminate();
    this.#settle?.(false);
    this.#worker = this.#settle = undefined;
  }
}
