// Runs the project's Go, as WASM, off the page's thread. The first message is the compiled client, and each other a Job.

/** @type {WebAssembly.Module} */
let client;
/** @type {Promise<void>} */
let started;

async function start() {
  await import(new URL("../wasm_exec.js", import.meta.url).href);
  const go = new Go();
  void go.run(await WebAssembly.instantiate(client, go.importObject));
}

/**
 * @param {WorkerMessage} message
 * @param {Transferable[]} transfer
 */
function send(message, transfer = []) {
  postMessage(message, { transfer });
}

/** @param {Blob} file */
async function bytesOf(file) {
  if (file.size > tubular.maxBytes) {
    throw new Error(`the page takes up to ${tubular.maxBytes / 1e6} MB; for more, use a command such as tubular radius`);
  }
  const content = await file.arrayBuffer().catch(() => {
    throw new Error("the file could not be read; if it has changed or moved, choose it again");
  });
  return new Uint8Array(content);
}

/**
 * @param {Job} job
 * @returns {Promise<string | null>} what went wrong, if anything
 */
async function run({ name, file, options: given }) {
  const bytes = await bytesOf((await file) ?? new Blob());
  /** @type {Record<string, unknown>} */
  const options = {};
  for (const [option, value] of Object.entries(given)) options[option] = value instanceof Blob ? await bytesOf(value) : value;
  const error = tubular.run(name, bytes, options, (kind, json, arrays) => {
    send({ kind, json, arrays }, Object.values(arrays).map((array) => array.buffer));
  });
  // A Go program that has died returns nothing at all.
  if (error !== undefined) return error;
  started = start();
  return "the WASM client stopped, perhaps for lack of memory; use the command tubular, which has more";
}

addEventListener("message", async (/** @type {MessageEvent<Job | WebAssembly.Module>} */ { data }) => {
  if (data instanceof WebAssembly.Module) {
    client = data;
    started = start();
  }
  try {
    await started;
  } catch {
    return send({ kind: "unavailable" });
  }
  if (!(data instanceof WebAssembly.Module)) send({ kind: "end", error: await run(data).catch((error) => error.message) });
});
