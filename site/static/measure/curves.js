// The part of the view on phase transitions. They take far longer than a radius, so they wait to be scrolled to.

import { commandLine } from "../shell/controls.js";
import { Curves, describeTransitions } from "../shell/curves.js";
import { exportButtons } from "../shell/export.js";
import { byId } from "../shell/page.js";
import { commandFor, stemOf } from "./subject.js";
import { Task } from "./task.js";

const curves = new Curves(byId("phase-curves"));
const task = new Task("phase-working", "phase-problem", () => byId("phase-start").focus());
const showCommand = commandLine(byId("phase-command"));
const sight = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && void trace(), { rootMargin: "200px" });
/** @type {{subject: Subject, account?: Findings["account"]} | undefined} */
let offered;
let sampling = { seed: 0, particles: 0 };

/** @param {typeof sampling} wanted */
export function setSampling(wanted) {
  if (wanted.seed === sampling.seed && wanted.particles === sampling.particles) return;
  sampling = wanted;
  if (offered) offerCurves(offered.subject);
}

export function clearCurves() {
  sight.disconnect();
  task.stop();
  offered = undefined;
  byId("phase-part").hidden = true;
}

/** @param {Subject} subject */
export function offerCurves(subject) {
  clearCurves();
  offered = { subject };
  reset();
  showCommand(commandFor(subject, "phase", "-n", sampling.particles, "--starts", "standard", "--seed", sampling.seed, "-o", "report"));
  byId("phase-part").hidden = false;
  sight.observe(byId("phase-part"));
}

function reset() {
  curves.clear();
  byId("phase-notes").textContent = "";
  byId("phase-takeaway").hidden = true;
}

async function trace() {
  const mine = offered;
  sight.disconnect();
  if (!mine) return;
  reset();
  const { engine, file, columns } = mine.subject;
  const job = { name: "phase", file, options: { columns, ...sampling } };
  const finished = await task.run(engine, "Starting", job, { ...curves.listeners(), account: (account) => void (mine.account = account) });
  if (!finished) return;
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
