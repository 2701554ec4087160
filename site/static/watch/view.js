// The Watch view: the exact denoiser of a known shape, step by step.

import { commandLine, progressBar, segmented, showProblem, slider } from "../shell/controls.js";
import { Curves, LAST_STEP } from "../shell/curves.js";
import { Engine } from "../shell/engine.js";
import { enableExports, exportButtons } from "../shell/export.js";
import { byId, find, formatLength, prefersStillness } from "../shell/page.js";
import { choice, integer, number, randomSeed, Settings } from "../shell/route.js";
import { Team } from "../shell/team.js";
import { Camera, sharesOutside } from "./footage.js";
import { Player } from "./player.js";
import { Scene } from "./scene.js";
import { LARGEST, resolve, SHAPES, SMALLEST } from "./shapes.js";
import { describeProjection, describeTube, narrate } from "./story.js";

const CURVE_PARTICLES = 400;
const MOST_DIMENSIONS = 48;
// The curves take seconds, so they wait until a dragged slider has come to rest.
const CURVE_DELAY_MS = 250;
const PLAYING = -1;
const STILL_STEP = 50;

const shapeNames = /** @type {(keyof typeof SHAPES)[]} */ (Object.keys(SHAPES));
const schema = {
  shape: choice(shapeNames),
  a: number(0, SMALLEST, LARGEST),
  b: number(0, SMALLEST, LARGEST),
  ambient: integer(16, 2, MOST_DIMENSIONS),
  start: integer(LAST_STEP, 1, LAST_STEP),
  seed: integer(1),
  step: integer(PLAYING, 0, LAST_STEP),
};
const settings = new Settings("watch", schema, { render, hide });

/** @type {Footage | undefined} */
let footage;
/** The experiment that was last filmed, and the command whose curves were last begun. */
const asked = { film: "", curves: "" };
let curveTimer = 0;
let mayPlay = !prefersStillness();

const canvas = find("#watch-scene", HTMLCanvasElement);
const scene = new Scene(canvas);
const curves = new Curves(byId("watch-curves"), (step) => settings.set({ step: Math.round(step) }, { replace: true }));
const player = new Player(describeStep, showMoment, (step) => {
  mayPlay = true;
  settings.set({ step: step ?? PLAYING }, { replace: true });
});
const camera = new Camera(showFootage);
const team = new Team(new Engine());
const progress = progressBar(byId("watch-working"), () => {
  stopCurves();
  byId("watch-resume").hidden = false;
  byId("watch-resume").focus();
});
const showCommand = commandLine(byId("watch-command"));

const shapeLabels = /** @type {Record<keyof typeof SHAPES, string>} */ (Object.fromEntries(shapeNames.map((name) => [name, SHAPES[name].name])));
const showShape = segmented(byId("watch-shape"), "Shape", shapeLabels, (shape) => settings.set({ shape, a: 0, b: 0 }));
const showAmbient = knob("ambient", { label: "Dimensions", min: 2, max: MOST_DIMENSIONS, step: 1 });
const showStart = knob("start", { label: "Start at step", min: 10, max: LAST_STEP, step: 10 });
const showSizes = /** @type {const} */ (["a", "b"]).map((name) => knob(name, { label: "", min: SMALLEST, max: LARGEST, step: 0.05, format: (size) => size.toFixed(2) }));

/**
 * @param {"a" | "b" | "ambient" | "start"} name
 * @param {Parameters<typeof slider>[1]} range
 */
function knob(name, range) {
  return slider(byId(`watch-${name}`), range, (value) => settings.set({ [name]: value }, { dragged: true }));
}

/** @returns {Experiment} */
function experiment() {
  const { spec, ambient } = resolve(settings.values);
  return { spec, ambient, start: settings.values.start, seed: settings.values.seed };
}

function command() {
  const { spec, ambient, seed } = experiment();
  return `tubular phase --shape ${spec} --ambient ${ambient} --starts standard -n ${CURVE_PARTICLES} --seed ${seed} -o report`;
}

function render() {
  const { shape, start, step } = settings.values;
  const { offer, sizes, ambient } = resolve(settings.values);
  showShape(shape);
  showAmbient(ambient);
  showStart(start);
  byId("watch-b").hidden = sizes.length < 2;
  sizes.forEach((size, i) => showSizes[i](size, offer.sizes[i].label));
  showCommand(command());
  player.first = start;
  if (step !== PLAYING) player.rest(step);
  else if (!mayPlay) player.rest(Math.min(STILL_STEP, start));
  else if (footage) player.play();
  compute();
}

function hide() {
  player.rest(Math.round(player.step));
  if (curves.transitions) return;
  // They would slow the other views, so they begin again when this one is back.
  stopCurves();
  asked.curves = "";
}

function compute() {
  const wanted = JSON.stringify(experiment());
  if (asked.film !== wanted) {
    asked.film = wanted;
    byId("watch-problem").textContent = "";
    scene.say("Loading the model…");
    camera.film(experiment()).catch(fail);
  }
  if (asked.curves !== command()) {
    stopCurves();
    asked.curves = command();
    curves.clear();
    showCurvesFound();
    curveTimer = setTimeout(traceCurves, CURVE_DELAY_MS);
  }
}

function stopCurves() {
  clearTimeout(curveTimer);
  team.cancel();
  progress.hide();
}

async function traceCurves() {
  byId("watch-resume").hidden = true;
  progress.show({ stage: "measuring the curves" });
  const job = { name: "shapeCurves", options: { ...experiment(), particles: CURVE_PARTICLES } };
  const finished = await team.run(job, { ...curves.listeners(showCurvesFound), progress: progress.show }).catch(fail);
  if (finished !== false) progress.hide();
}

function showCurvesFound() {
  enableExports(byId("watch-exports"), { json: curves.transitions, csv: curves.transitions });
  player.refresh();
}

/**
 * Whatever comes next, a retry or another setting, begins everything again.
 * @param {unknown} error
 */
function fail(error) {
  stopCurves();
  Object.assign(asked, { film: "", curves: "" });
  scene.say("");
  showProblem(byId("watch-problem"), error, compute);
}

/** @param {Footage} filmed */
function showFootage(filmed) {
  const isFirst = !footage;
  footage = filmed;
  canvas.dataset.complete = String(filmed.complete);
  byId("watch-projection").textContent = describeProjection(filmed);
  byId("watch-tube").textContent = describeTube(filmed);
  curves.setBeside([{ label: "these particles", x: filmed.films[0].steps, y: sharesOutside(filmed), colour: "ink", dashed: true }]);
  if (isFirst && settings.shown) render();
  player.refresh();
}

/** @param {number} step */
function describeStep(step) {
  const sigma = curves.found?.sigma[step];
  return sigma === undefined ? `step ${step}` : `step ${step}, noise σ = ${formatLength(sigma, 3)}`;
}

function showMoment() {
  curves.cursor(player.step);
  if (!footage) return;
  scene.show(footage, player.step);
  // A screen reader should hear the story when the visitor moves through it, and not all the time.
  byId("watch-story").ariaLive = player.playing ? "off" : "polite";
  const [headline, sentences] = narrate(footage, curves, player.step);
  for (const [id, text] of [["watch-headline", headline], ["watch-sentences", sentences]]) {
    if (byId(id).textContent !== text) byId(id).textContent = text;
  }
}

byId("watch-resume").addEventListener("click", traceCurves);
addEventListener("online", () => settings.shown && compute());
byId("watch-seed").addEventListener("click", () => settings.set({ seed: randomSeed() }));
exportButtons(byId("watch-exports"), {
  name: () => `tubular-${settings.values.shape}`,
  json: () => ({ command: command(), ...curves.found }),
  csv: () => curves.rows(),
  png: () => [canvas, ...curves.canvases],
  caption: () => {
    const { spec, ambient, start, seed } = experiment();
    const steps = `started at step ${start}, shown at step ${Math.round(player.step)}`;
    return `${spec} in ${ambient} dimensions, ${steps}, seed ${seed}\n${command()}`;
  },
});
