// Finds the server and its models, looks again after a failure, and asks for an address or a token where one is lacking.

import { apiAddress, apiFromLink, apiKnown, hasToken, pageIsServed, pointAt, setToken } from "../shell/api.js";
import { byId, find, messageOf } from "../shell/page.js";
import { fetchJson, NeedsToken, NoServer, Passing, pause } from "./request.js";
import { reactions } from "./settings.js";

const NEEDED = "Generate needs a server";
const WITHOUT = "Watch and Measure run in your browser, and work without one.";
/** The waits between looks for the server double from the first to the longest. */
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 8000;

const address = find("#generate-address", HTMLInputElement);
const token = find("#generate-token", HTMLInputElement);
const addressForm = byId("generate-address-form");
const tokenForm = byId("generate-token-form");
const restartForm = byId("generate-restart-form");
const ownServerForm = byId("generate-own-server-form");

/** @type {ModelInfo[] | undefined} */
let models;
/** @type {AbortController | undefined} */
let asking;
let recovering = false;

/** Returns the server's models if they are known. Otherwise it asks for them, and renders the view when they are. */
export function servedModels() {
  if (models || asking) return models;
  if (apiKnown) connect();
  else notify(NEEDED, `This copy of the site has none. ${WITHOUT}`, addressForm);
  return models;
}

export function stopConnecting() {
  asking?.abort();
  asking = undefined;
  recovering = false;
}

export function askForToken() {
  models = undefined;
  const cause = hasToken() ? "That token was refused" : "This server asks for a token";
  notify(cause, `It will be sent only to ${apiAddress}, and is forgotten when you close this tab.`, tokenForm);
}

/**
 * Waits until the server answers again, takes its models as they then are, and renders the view.
 * @param {number} failures in a row, which lengthen the wait
 */
export function recover(failures) {
  if (!recovering) void look(failures);
}

function connect() {
  notify("Looking for the server…", apiAddress);
  void look(0);
}

/** @param {number} failures */
async function look(failures) {
  stopConnecting();
  asking = new AbortController();
  recovering = failures > 0;
  const { signal } = asking;
  try {
    if (recovering) await pause(Math.min(FIRST_WAIT_MS * 2 ** (failures - 1), LONGEST_WAIT_MS));
    adopt(await fetchModels(signal));
  } catch (error) {
    if (signal.aborted) return;
    const passing = error instanceof Passing;
    // Results that are in sight say for themselves that the server is away.
    if (!models || !passing) explain(error);
    if (passing && (apiKnown || models)) void look(failures + 1);
    else recovering = false;
  }
}

/** @param {AbortSignal} signal */
async function fetchModels(signal) {
  const answer = /** @type {{models?: ModelInfo[]} | null} */ (await fetchJson({ path: "v1/models" }, signal));
  if (!Array.isArray(answer?.models) || !answer.models.every((model) => model?.samplers)) throw new NoServer();
  if (answer.models.length === 0) throw new Error("It has no models. Make one with tubular train, and start it again.");
  return answer.models;
}

/**
 * A model that has not changed stays the same object, and so keeps its results.
 * @param {ModelInfo[]} served
 */
function adopt(served) {
  const known = new Map(models?.map((model) => [JSON.stringify(model), model]));
  if (JSON.stringify(served) !== JSON.stringify(models)) models = served.map((model) => known.get(JSON.stringify(model)) ?? model);
  recovering = false;
  byId("generate-notice").hidden = true;
  byId("generate-models").hidden = false;
  reactions.render();
}

/** @param {unknown} error */
function explain(error) {
  models = undefined;
  if (error instanceof NeedsToken) askForToken();
  else if (pageIsServed && apiFromLink) notify("This page cannot use that server", `Its link names ${apiAddress}.`, ownServerForm);
  else if (error instanceof NoServer) notify(NEEDED, absence(), pageIsServed ? restartForm : addressForm);
  else notify("The server cannot be used just now", messageOf(error), pageIsServed ? undefined : addressForm);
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
  // A screen reader would read the same words out again after every look.
  for (const [id, text] of [["generate-notice-title", title], ["generate-notice-detail", detail]]) {
    if (byId(id).textContent !== text) byId(id).textContent = text;
  }
  for (const other of [addressForm, tokenForm, restartForm, ownServerForm]) other.hidden = other !== form;
  byId("generate-notice").hidden = false;
  byId("generate-models").hidden = true;
}

/**
 * @param {HTMLElement} form
 * @param {() => void} act
 */
function onSubmit(form, act) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act();
  });
}

onSubmit(restartForm, connect);
onSubmit(ownServerForm, () => pointAt(""));
onSubmit(addressForm, () => {
  const typed = address.value.trim();
  if (typed === (apiFromLink ? apiAddress : "")) connect();
  else pointAt(typed);
});
onSubmit(tokenForm, () => {
  setToken(token.value);
  token.value = "";
  connect();
});

address.value = apiFromLink ? apiAddress : "";
byId("generate-allow").textContent = `tubular serve --allow-origin ${location.origin}`;
byId("generate-server").textContent = apiFromLink ? `Served by ${apiAddress}` : "";
