// Finds the server and its models, and asks for an address or a token where one is lacking.

import { apiAddress, apiFromLink, apiKnown, hasToken, pointAt, setToken } from "../shell/api.js";
import { byId, find, messageOf } from "../shell/page.js";
import { fetchJson, NeedsToken, NoServer } from "./request.js";

const NEEDED = "Generate needs a server";
const WITHOUT = "Watch and Measure run in your browser, and work without one.";

const address = find("#generate-address", HTMLInputElement);
const token = find("#generate-token", HTMLInputElement);
const addressForm = byId("generate-address-form");
const tokenForm = byId("generate-token-form");

/** @type {ModelInfo[] | undefined} */
let models;
/** @type {AbortController | undefined} */
let asking;
let onChange = () => {};

/**
 * Returns the server's models if they are known. Otherwise it asks for them, and calls again when they are.
 * @param {() => void} again
 */
export function servedModels(again) {
  onChange = again;
  if (models || asking) return models;
  if (apiKnown) void connect();
  else notify(NEEDED, `This copy of the site has none. ${WITHOUT}`, addressForm);
  return models;
}

export function stopConnecting() {
  asking?.abort();
  asking = undefined;
}

export function askForToken() {
  models = undefined;
  const cause = hasToken() ? "That token was refused" : "This server asks for a token";
  notify(cause, `It will be sent only to ${apiAddress}, and is forgotten when you close this tab.`, tokenForm);
}

async function connect() {
  stopConnecting();
  const { signal } = (asking = new AbortController());
  notify("Looking for the server…", apiAddress);
  try {
    const answer = /** @type {{models?: ModelInfo[]} | null} */ (await fetchJson({ path: "v1/models" }, signal));
    if (!Array.isArray(answer?.models) || !answer.models.every((model) => model?.samplers)) throw new NoServer();
    if (answer.models.length === 0) throw new Error("It has no models. Make one with tubular train, and start it again.");
    models = answer.models;
    byId("generate-notice").hidden = true;
    byId("generate-models").hidden = false;
    onChange();
  } catch (error) {
    if (!signal.aborted) explain(error);
  }
}

/** @param {unknown} error */
function explain(error) {
  if (error instanceof NeedsToken) askForToken();
  else if (error instanceof NoServer) notify(NEEDED, absence(), addressForm);
  else notify("The server cannot be used just now", messageOf(error), addressForm);
}

function absence() {
  const cause = navigator.onLine ? `No Tubular server answers at ${apiAddress}.` : "This browser is offline.";
  return `${cause} ${WITHOUT}`;
}

/**
 * @param {string} title
 * @param {string} detail
 * @param {HTMLElement} [form] the cure to offer
 */
function notify(title, detail, form) {
  byId("generate-notice-title").textContent = title;
  byId("generate-notice-detail").textContent = detail;
  for (const other of [addressForm, tokenForm]) other.hidden = other !== form;
  byId("generate-notice").hidden = false;
  byId("generate-models").hidden = true;
}

addressForm.addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = address.value.trim();
  if (typed === (apiFromLink ? apiAddress : "")) void connect();
  else pointAt(typed);
});
tokenForm.addEventListener("submit", (event) => {
  event.preventDefault();
  setToken(token.value);
  token.value = "";
  void connect();
});

address.value = apiFromLink ? apiAddress : "";
byId("generate-allow").textContent = `tubular serve --allow-origin ${location.origin}`;
byId("generate-server").textContent = apiFromLink ? `Served by ${apiAddress}` : "";
