// Calls the API, and puts each way in which that fails into plain words.

import { fetchApi } from "../shell/api.js";

export const NDJSON = "application/x-ndjson";

/** No Tubular server answered. */
export class NoServer extends Error {}

/** The server wants a token, or another one. */
export class NeedsToken extends Error {}

const CUT = "The connection was cut before the answer was whole.";

/**
 * @param {ApiCall} call
 * @param {AbortSignal} signal
 */
async function send({ path, fields, accept = "application/json" }, signal) {
  const request = { method: fields ? "POST" : "GET", headers: { Accept: accept }, body: JSON.stringify(fields), signal };
  const response = await fetchApi(path, request).catch(() => undefined);
  if (!response) throw new NoServer("The server does not answer.");
  if (!response.ok) throw await refusal(response);
  if (!response.headers.get("Content-Type")?.startsWith(accept)) throw new NoServer("What answered is not a Tubular server.");
  return response;
}

/** @param {Response} response */
async function refusal(response) {
  const seconds = Number(response.headers.get("Retry-After"));
  const advice = seconds > 1 ? `Try again in ${seconds} seconds.` : "Try again in a moment.";
  if (response.status === 401) return new NeedsToken("The server asks for a token.");
  if (response.status === 429) return new Error(`The server limits how much one visitor may ask for. ${advice}`);
  if (response.status === 503) return new Error(`The server is busy. ${advice}`);
  const body = await response.json().catch(() => undefined);
  if (typeof body?.error === "string" && body.code) return new Error(`The server says: ${body.error}.`);
  return new NoServer(`Something other than Tubular answered, with status ${response.status}.`);
}

/**
 * @param {ApiCall} call
 * @param {AbortSignal} signal
 * @returns {Promise<unknown>}
 */
export async function fetchJson(call, signal) {
  const answer = await (await send(call, signal)).json().catch(() => undefined);
  signal.throwIfAborted();
  if (answer === undefined) throw new Error(CUT);
  return answer;
}

/**
 * Yields a stream's records as they arrive, and throws unless it ends in a done record.
 * @param {ApiCall} call
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Exclude<StreamRecord, {type: "error"}>>}
 */
export async function* fetchRecords(call, signal) {
  let whole = false;
  for await (const line of lines(await send(call, signal))) {
    signal.throwIfAborted();
    const record = /** @type {StreamRecord} */ (JSON.parse(line));
    if (record.type === "error") throw new Error(`The server stopped: ${record.error}.`);
    whole = record.type === "done";
    yield record;
  }
  if (!whole) throw new Error(CUT);
}

/**
 * Yields a body's whole lines, until it ends or breaks.
 * @param {Response} response
 */
async function* lines(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let begun = "";
  for (;;) {
    const chunk = await reader?.read().catch(() => undefined);
    if (!chunk || chunk.done) return;
    const pieces = chunk.value.split("\n");
    pieces[0] = begun + pieces[0];
    begun = pieces.pop() ?? "";
    yield* pieces;
  }
}
