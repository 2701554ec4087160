/** The failure to get the WASM client or its worker, which another try may mend. */
export class Unavailable extends Error {
  constructor() {
    super("part of this page did not download; check your connection");
  }
}

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

/** Downloads and compiles the client. */
async function compile() {
  const response = await fetch(new URL("../tubular.wasm", import.meta.url));
  if (!response.ok) throw new Error(response.statusText);
  // Compiling as it arrives needs the right type, which not every host sends.
  if (response.headers.get("Content-Type") === "application/wasm") return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** All workers share one client, and so whatever code the browser has optimised in any of them. A failure is not kept. */
function client() {
  compiled ??= compile().catch(() => {
    compiled = undefined;
    throw new Unavailable();
  });
  return compiled;
}

/** Runs one job at a time in a worker. */
export class Engine {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Promise<void>} */
  #started = Promise.resolve();
  /** @type {{listeners: Listeners, resolve: (finished: boolean) => void, reject: (error: Error) => void} | undefined} */
  #running;

  /** Starts the worker ahead of its first job. */
  warm() {
    if (this.#worker) return this.#worker;
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    const fail = () => {
      if (this.#worker !== worker) return;
      this.#running?.reject(new Unavailable());
      this.close();
    };
    worker.onerror = fail;
    worker.onmessage = (/** @type {MessageEvent<WorkerMessage>} */ { data }) => {
      if (data.kind === "unavailable") fail();
      else if (this.#worker === worker) this.#hear(data);
    };
    this.#worker = worker;
    this.#started = client().then((module) => worker.postMessage(module), fail);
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
    void Promise.all([job.file, this.#started]).then(([file]) => worker.postMessage({ ...job, file }));
    return new Promise((resolve, reject) => {
      this.#running = { listeners, resolve, reject };
    });
  }

  /** Go never yields to the worker's event loop, so the only way to stop a job is to end the worker. */
  cancel() {
    if (this.#running) this.close();
  }

  /** Ends the worker, and frees its memory. */
  close() {
    this.#worker?.terminate();
    this.#running?.resolve(false);
    this.#worker = this.#running = undefined;
  }

  /** @param {Exclude<WorkerMessage, {kind: "unavailable"}>} message */
  #hear(message) {
    const running = this.#running;
    if (message.kind !== "end") {
      const value = JSON.parse(message.json);
      running?.listeners[message.kind]?.(value && Object.assign(value, message.arrays));
      return;
    }
    this.#running = undefined;
    if (message.error === null) running?.resolve(true);
    else running?.reject(new Error(message.error));
  }
}
