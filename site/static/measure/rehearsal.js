// A browser optimises WASM only once it has run for a while. Measuring some examples, unseen, spares a user's first file that wait.

import { Engine } from "../shell/engine.js";
import { csvCollector } from "./subject.js";

/** A surface and a noisy curve between them run nearly all the code that takes time. */
const EXAMPLES = ["torus", "knot"];
const IDLE_MS = 300;

const engine = new Engine();
let left = EXAMPLES;
let timer = 0;

/** Goes on with the rehearsal, if the page stays idle. Its end is marked in the page's performance timeline. */
export function rehearse() {
  if (left.length === 0 || timer) return;
  // Its scripts are fetched with the page's. A later request could keep an outgoing service worker from giving way.
  engine.warm();
  // A failure here will come again, and be shown, when there is real work.
  timer = setTimeout(() => play().catch(() => undefined), IDLE_MS);
}

export function stopRehearsal() {
  clearTimeout(timer);
  timer = 0;
  engine.close();
}

async function play() {
  for (const name of left) {
    const { csv, file } = csvCollector();
    if (!(await engine.run({ name: "preset", options: { name, seed: 1 } }, { csv }))) return;
    if (!(await engine.run({ name: "measure", file: file(name), options: {} }, {}))) return;
    left = left.slice(1);
  }
  engine.close();
  performance.mark("rehearsed");
}

/** A user's own data warms the code as well as a rehearsal does. */
export function skipRehearsal() {
  left = [];
  stopRehearsal();
}
