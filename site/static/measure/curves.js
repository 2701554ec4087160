// The part of the view on phase transitions. They take far longer than a radius, so they begin once the page is at rest.

import { commandLine } from "../shell/controls.js";
import { Curves } from "../shell/curves.js";
import { exportButtons } from "../shell/export.js";
import { byId } from "../shell/page.js";
import { Team } from "../shell/team.js";
import { commandFor, jobFor, stemOf, tubeFlags } from "./subject.js";
import { Task } from "./task.js";

const REST_MS = 500;

const curves = new Curves(byId("phase-curves"));
const task = new Task("phase-working", "phase-problem", {
  retry: trace,
  onCancel: () => {
    if (offered) offered.due = false;
    byId("phase-start").focus();
  },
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
  if (offered) offerCurves(offered.subject, true);
}

export function clearCurves() {
  offered = undefined;
  stop();
  byId("phase-part").hidden = true;
}

/**
 * @param {Subject} subject
 * @param {boolean} unasked whether they begin by themselves
 */
export function offerCurves(subject, unasked) {
  offered = { subject, due: unasked };
  reset();
  showCommand(command(subject));
  byId("phase-part").hidden = false;
  stop();
  if (unasked) schedule();
}

/** @param {Subject} subject */
function command(subject) {
  const { particles, seed } = sampling;
  return commandFor(subject, "phase", ...tubeFlags(subject), "-n", particles, "--starts", "standard", "--seed", seed, "-o", "report");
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
  const listeners = { ...curves.listeners(), account: (/** @type {Findings["account"]} */ account) => void (mine.account = account) };
  const finished = await task.run(new Team(mine.subject.engine), "Starting", jobFor(mine.subject, "phase", sampling), listeners);
  if (!finished) return;
  mine.due = false;
  const advice = curves.transitions?.length ? [] : ["More particles resolve smaller transitions."];
  byId("phase-notes").textContent = [curves.describe(), ...advice, ...(mine.account?.notes ?? [])].join(" ");
  byId("phase-takeaway").hidden = false;
}

byId("phase-start").addEventListener("click", trace);
exportButtons(byId("phase-exports"), {
  name: () => `${offered && stemOf(offered.subject)}-phase`,
  json: () => ({ ...offered?.account, subject: offered?.subject.file.name, ...curves.found }),
  csv: () => curves.rows(),
  png: () => curves.canvases,
  caption: () => (offered ? command(offered.subject) : ""),
});
