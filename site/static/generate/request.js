// Calls the API, and puts each way in which that fails into plain words.

import { fetchApi } from "../shell/api.js";

export const NDJSON = "application/x-ndjson";

/** A failure that may be over by the next request. */
export class Passing extends Error {}

/** No Tubular server answered. */
export class NoServer extends Passing {}

/** The server wants a token, or another one. */
export class NeedsToken extends Error {}

const CUT = "The connection was cut before the answer was whole.";
const CHANGED = "The server no longer has this version of the model.";
/** A server that gives no sign of life for this long is taken to have frozen. */
const SILENCE_SECONDS = 15;
const SILENT = `The server has sent nothing for ${SILENCE_SECONDS} seconds.`;
/** An answer may take long to begin, in a queue or at work. A quick request at these intervals shows that the server lives. */
const PROBE_SECONDS = 5;
const LONGEST_REST_SECONDS = 3600;

let restUntil = 0;

/** The milliseconds for which the server's last Retry-After still holds. */
export function restLeft() {
  return Math.max(0, restUntil - performance.now());
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Aborts a request when its signal does, or when the server falls silent. */
class Watchdog {
  #controller = new AbortController();
  #timer = 0;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.signal = AbortSignal.any([signal, this.#controller.signal]);
    this.hear();
  }

  hear() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#controller.abort(new NoServer(SILENT)), 1000 * SILENCE_SECONDS);
  }

  /** Also lets go of whatever is left of the request. */
  stop() {
    clearTimeout(this.#timer);
    this.#controller.abort();
  }
}

/**
 * @param {ApiCall} call
 * @param {Watchdog} watchdog
 */
async function send({ path, fields, digest, accept = "application/json" }, watchdog) {
  const { signal } = watchdog;
  const request = { method: fields ? "POST" : "GET", headers: { Accept: accept }, body: JSON.stringify(fields), signal };
  const prober = setInterval(probe, 1000 * PROBE_SECONDS, watchdog);
  const response = await fetchApi(path, request).catch(() => undefined);
  clearInterval(prober);
  signal.throwIfAborted();
  if (!response) throw new NoServer("The server does not answer.");
  if (digest && (response.headers.get("Tubular-Digest") ?? digest) !== digest) throw new Passing(CHANGED);
  if (!response.ok) throw await refusal(response);
  if (!response.headers.get("Content-Type")?.startsWith(accept)) throw new NoServer("What answered is not a Tubular server.");
  return response;
}

/** @param {Watchdog} watchdog */
async function probe(watchdog) {
  if (restLeft() > 0) return watchdog.hear();
  const response = await fetchApi("v1/models", { method: "HEAD", signal: watchdog.signal }).catch(() => undefined);
  if (response && response.status < 500) watchdog.hear();
}

/** @param {Response} response */
async function refusal(response) {
  if (response.status === 401) return new NeedsToken("The server asks for a token.");
  if (response.status === 429) return new Passing(`The server limits how much one visitor may ask for.${rest(response)}`);
  if (response.status === 503) return new Passing(`The server is busy.${rest(response)}`);
  const body = await response.json().catch(() => undefined);
  if (body?.code === "model_not_found") return new Passing(CHANGED);
  if (typeof body?.error === "string" && body.code) return new Error(`The server says: ${body.error}.`);
  return new NoServer(`Something other than Tubular answered, with status ${response.status}.`);
}

/**
 * Takes note of Retry-After, which holds seconds or a date, and returns a sentence on it.
 * @param {Response} response
 */
function rest({ headers }) {
  const asked = headers.get("Retry-After") ?? "";
  const wanted = Number(asked) || Math.ceil((Date.parse(asked) - Date.now()) / 1000) || 0;
  const seconds = Math.min(wanted, LONGEST_REST_SECONDS);
  restUntil = Math.max(restUntil, performance.now() + 1000 * seconds);
  return seconds > 1 ? ` It asks for a wait of ${seconds} seconds.` : "";
}

/**
 * Yields an answer's text as it arrives, until it ends or breaks.
 * @param {ApiCall} call
 * @param {AbortSignal} signal
 */
async function* fetchText(call, signal) {
  while (restLeft() > 0) await pause(restLeft());
  const watchdog = new Watchdog(signal);
  try {
    const reader = (await send(call, watchdog)).body?.getReader();
    const decoder = new TextDecoder();
    for (;;) {
      watchdog.hear();
      const chunk = await reader?.read().catch(() => undefined);
      watchdog.signal.throwIfAborted();
      if (!chunk || chunk.done) return;
      yield decoder.decode(chunk.value, { stream: true });
    }
  } finally {
    watchdog.stop();
  }
}

/**
 * @param {ApiCall} call
 * @param {AbortSignal} signal
 * @returns {Promise<unknown>}
 */
export async function fetchJson(call, signal) {
  let text = "";
  for await (const piece of fetchText(call, signal)) text += piece;
  try {
    return JSON.parse(text);
  } catch {
    throw new Passing(CUT);
  }
}

/**
 * Yields a stream's records as they arrive, and throws unless it ends in a done record.
 * @param {ApiCall} call
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Exclude<StreamRecord, {type: "error"}>>}
 */
export async function* fetchRecords(call, signal) {
  let whole = false;
  let begun = "";
  for await (const piece of fetchText(call, signal)) {
    const lines = piece.split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop() ?? "";
    for (const line of lines) {
      signal.throwIfAborted();
      const record = /** @type {StreamRecord} */ (JSON.parse(line));
      if (record.type === "error") throw new Error(`The server stopped: ${record.error}.`);
      whole = record.type === "done";
      yield record;
    }
  }
  if (!whole) throw new Passing(CUT);
}
