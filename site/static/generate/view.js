// The Generate view: samples from the server's models.

import { Engine } from "../shell/engine.js";
import { byId, find, formatCount, messageOf, showFacts } from "../shell/page.js";
import { Plot } from "../shell/plot.js";

const SAMPLES = 3000;

const engine = new Engine();
const plot = new Plot(byId("generate-figure"));
const model = find("#model", HTMLSelectElement);
const token = find("#token", HTMLInputElement);
const problem = byId("generate-problem");

/**
 * Calls the API, and returns the text of its answer.
 * @param {string} path
 * @param {object} [body]
 */
async function call(path, body) {
  const headers = new Headers({ "Content-Type": "application/json" });
  if (token.value) headers.set("Authorization", `Bearer ${token.value}`);
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) }).catch(() => null);
  if (!response?.headers.get("Content-Type")?.includes("json")) {
    throw new Error("no server answers, and sampling needs one; start it with tubular serve");
  }
  byId("token-form").hidden = response.status !== 401;
  if (!response.ok) throw new Error((await response.json()).error);
  return response.text();
}

async function listModels() {
  /** @type {{models: {name: string, about?: string, image?: object}[]}} */
  const served = JSON.parse(await call("v1/models"));
  // This view draws clouds, and pictures drawn as a cloud would show nothing.
  const models = served.models.filter(({ image }) => !image);
  if (models.length === 0) throw new Error("the server has no models; train one with tubular train, and start it again");
  model.replaceChildren(...models.map(({ name }) => new Option(name, name)));
  const describe = () => (byId("about").textContent = models[model.selectedIndex].about ?? "");
  model.onchange = describe;
  describe();
  byId("sample-form").hidden = false;
}

async function drawSamples() {
  const path = `v1/models/${encodeURIComponent(model.value)}/sample`;
  const began = performance.now();
  const answer = await call(path, { n: SAMPLES });
  const milliseconds = Math.round(performance.now() - began);
  await engine.run({ name: "show", file: new Blob([answer]), options: {} }, { cloud: ({ scene }) => plot.show(scene) });
  /** @type {{seed: number, evaluations: number}} */
  const { seed, evaluations } = JSON.parse(answer);
  showFacts(byId("sample-facts"), {
    "Network calls a sample": formatCount(evaluations),
    "Time": `${formatCount(milliseconds)} ms`,
    "Seed": String(seed),
  });
  const address = new URL(path, location.href).href.replaceAll("'", "%27");
  const authorization = token.value ? ' -H "Authorization: Bearer $TUBULAR_TOKEN"' : "";
  byId("curl").textContent = `curl -d '${JSON.stringify({ n: SAMPLES, seed })}' \\\n  '${address}'${authorization}`;
  byId("sampled").hidden = false;
}

/**
 * Does one piece of work at a time, and shows what goes wrong.
 * @param {() => Promise<void>} work
 * @param {Event} [submission]
 */
async function attempt(work, submission) {
  submission?.preventDefault();
  const button = byId("draw");
  if (button.ariaDisabled === "true") return;
  // Unlike disabled, this keeps the keyboard's focus on the button.
  button.ariaDisabled = "true";
  problem.textContent = "";
  await work().catch((error) => (problem.textContent = messageOf(error)));
  button.ariaDisabled = "false";
}

byId("sample-form").addEventListener("submit", (event) => attempt(drawSamples, event));
byId("token-form").addEventListener("submit", (event) => attempt(listModels, event));
void attempt(listModels);
