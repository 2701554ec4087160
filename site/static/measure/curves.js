// The part of the view on phase transitions. They take far longer than a radius, so they begin once the page is at rest.

import { commandLine } from "../shell/controls.js";
import { Curves, describeTransitions } from "../shell/curves.js";
import { exportButtons } from "../shell/export.js";
import { byId } from "../shell/page.js";
import { commandFor, stemOf } from "./subject.js";
import { Task } from "./task.js";

const REST_MS = 1000;

const curves = new Curves(byId("phase-curves"));
const task = new Task("phase-working", "phase-problem", () => {
  if (offered) offered.due = false;
  byId("phase-start").focus();
});
const showCommand = commandLine(byId("phase-command"));
/** @type {{subject: Subject, due: boolean, account?: Findings["account"]} | undefined} due until traced or cancelled */
let offered;
let sampling = { seed: 0, particles: 0 };
let timer = 0;
/** @type {Set<string>} The reasons why the curves must wait. */
const holds = new Set();

/** @param {typeof sampling} wanted */
export function setSampling(wanted) {
  if (wanted.seed === sampling.seed && wanted.particles === sampling.particles) return;
  sampling = wanted;
  if (offered) offerCurves(offered.subject);
}

export function clearCurves() {
  offered = undefined;
  stop();
  byId("phase-part").hidden = true;
}

/** @param {Subject} subject */
export function offerCurves(subject) {
  offered = { subject, due: true };
  reset();
  showCommand(commandFor(subject, "phase", "-n", sampling.particles, "--starts", "standard", "--seed", sampling.seed, "-o", "report"));
  byId("phase-part").hidden = false;
  stop();
  schedule();
}

/**
 * Makes unfinished curves give way, or lets them begin again.
 * @param {"hidden" | "tube"} reason
 * @param {boolean} held
 */
export function holdCurves(reason, held) {
  if (held === holds.has(reason)) return;
  if (held) holds.add(reason);
  else holds.delete(reason);
  if (!offered?.due) return;
  stop();
  schedule();
}

function stop() {
  clearTimeout(timer);
  task.stop();
}

function schedule() {
  if (holds.size === 0) timer = setTimeout(trace, REST_MS);
}

function reset() {
  curves.clear();
  byId("phase-notes").textContent = "";
  byId("phase-takeaway").hidden = true;
}

async function trace() {
  const mine = offered;
  clearTimeout(timer);
  if (!mine) return;
  mine.due = true;
  reset();
  const { engine, file, columns } = mine.subject;
  const job = { name: "phase", file, options: { columns, ...sampling } };
  const finished = await task.run(engine, "Starting", job, { ...curves.listeners(), account: (account) => void (mine.account = account) });
  if (!finished) return;
  mine.due = false;
  const advice = curves.transitions?.length ? [] : ["More particles resolve smaller ones."];
  byId("phase-notes").textContent = [describeTransitions(curves.transitions), ...advice, ...(mine.account?.notes ?? [])].join(" ");
  byId("phase-takeaway").hidden = false;
}

byId("phase-start").addEventListener("click", trace);
exportButtons(byId("phase-exports"), {
  name: () => `${offered && stemOf(offered.subject)}-phase`,
  json: () => ({ ...offered?.account, subject: offered?.subject.file.name, ...curves.found }),
  csv: () => curves.rows(),
  png: () => curves.canvases,
});
