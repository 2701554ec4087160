// Runs the project's Go, as WASM, off the page's thread. Each message is one Job.

async function start() {
  try {
    await import(new URL("wasm_exec.js", import.meta.url).href);
    const go = new Go();
    const { instance } = await WebAssembly.instantiateStreaming(fetch("tubular.wasm"), go.importObject);
    void go.run(instance);
  } catch (cause) {
    throw new Error("the WASM client could not be loaded; reload the page, or build the site with ./build.sh", { cause });
  }
}

/** @type {Promise<void> | undefined} */
let started;

/** @param {WorkerMessage} message */
function send(message) {
  postMessage(message);
}

/**
 * @param {Job} job
 * @returns {Promise<string | null>} what went wrong, if anything
 */
async function run({ name, file, options }) {
  await (started ??= start());
  if (file.size > tubular.maxBytes) {
    return `the page takes files of up to ${tubular.maxBytes / 1e6} MB; measure this one with the command tubular radius`;
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  const error = tubular.run(name, bytes, JSON.stringify(options), (kind, json) => send({ kind, json }));
  // A Go program that has died returns nothing at all.
  return error === undefined ? "the WASM client stopped, perhaps for lack of memory; use the command tubular radius" : error;
}

addEventListener("message", async (/** @type {MessageEvent<Job>} */ { data }) => {
  send({ kind: "end", error: await run(data).catch((error) => error.message) });
});
