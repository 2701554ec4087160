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

/**
 * @param {Job} job
 * @returns {Promise<string | null>} what went wrong, if anything
 */
async function run({ name, file = new Blob(), options }) {
  await started;
  if (file.size > tubular.maxBytes) {
    return `the page takes files of up to ${tubular.maxBytes / 1e6} MB; measure this one with the command tubular radius`;
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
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
  } else {
    send({ kind: "end", error: await run(data).catch((error) => error.message) });
  }
});
