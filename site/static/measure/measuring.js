// Runs a measurement from any source, and shows its findings as they come.

import { tubular } from "../shell/command.js";
import { commandLine } from "../shell/controls.js";
import { Engine } from "../shell/engine.js";
import { exportButtons, save } from "../shell/export.js";
import { byId, find, formatLength } from "../shell/page.js";
import { PAD_WIDTH } from "./camera.js";
import { clearCurves, offerCurves } from "./curves.js";
import { commandFor, csvCollector, stemOf } from "./subject.js";
import { Task } from "./task.js";
import { clearTube, showTube } from "./tube.js";
import { clearWords, describeCloud, describeResult } from "./words.js";

export class Measuring {
  // Ending a job ends its worker. With one of its own, a user's data need not wait for an example's to restart.
  #engine = new Engine();
  #exampleEngine = new Engine();
  #task = new Task("working", "measure-problem", () => {
    byId("measure-again").hidden = false;
    byId("measure-again").focus();
  });
  #showCommand = commandLine(byId("measure-command"));
  #figure;
  /** @type {Found} */
  #found = {};

  /** @param {import("./figure.js").Figure} figure */
  constructor(figure) {
    this.#figure = figure;
    exportButtons(byId("measure-exports"), {
      name: () => `${this.#found.subject && stemOf(this.#found.subject)}-radius`,
      json: () => this.#found.result,
      csv: () => this.#found.table ?? [],
      png: () => [find("#measure-figure canvas", HTMLCanvasElement)],
    });
    byId("measure-points").addEventListener("click", () => {
      const file = this.#found.subject?.file;
      if (file) save(file, file.name);
    });
  }

  warm() {
    this.#engine.warm();
  }

  /** Stops any work, and takes every finding off the page. */
  clear() {
    this.#task.stop();
    this.#found = {};
    clearWords();
    clearTube();
    clearCurves();
    byId("measure-smoothing").textContent = "";
    for (const id of ["measure-more", "measure-again"]) byId(id).hidden = true;
  }

  /**
   * @param {File} file
   * @param {string[]} columns
   * @param {boolean} onDisk whether the user has the file already
   */
  file(file, columns, onDisk) {
    return this.#measure({ engine: this.#engine, file, columns }, !onDisk);
  }

  /**
   * @param {string} name
   * @param {number} seed
   */
  async example(name, seed) {
    const [engine, { csv, file }, path] = [this.#exampleEngine, csvCollector(), `${name}.csv`];
    let origin = "";
    const recipe = (/** @type {Recipe} */ { shape, points, ambient, noise }) => {
      if (shape) origin = tubular("shape", shape, "-n", points, "--ambient", ambient, "--noise", noise, "--seed", seed, "-o", path);
    };
    if (await this.#task.run(engine, "Starting", { name: "preset", options: { name, seed } }, { recipe, csv })) {
      await this.#measure({ engine, file: file(path), columns: [], origin }, !origin);
    }
  }

  /** @param {Position[]} stroke */
  async drawing(stroke) {
    const { csv, file } = csvCollector();
    const smoothed = (/** @type {Findings["smoothed"]} */ { closed, smoothing }) => {
      byId("measure-smoothing").textContent = `A hand trembles, so your line (thin, grey) was ${closed ? "closed and " : ""}smoothed over a length of ${formatLength(smoothing, 2)}.`
        + ` The radius is that of the smoothed curve, on a pad ${PAD_WIDTH} wide.`;
    };
    const job = { name: "stroke", options: { coords: stroke.flatMap(([x, y]) => [x, y]) } };
    if (await this.#task.run(this.#engine, "Smoothing", job, { smoothed, csv })) await this.file(file("drawing.csv"), [], false);
  }

  /**
   * @param {string[]} equations
   * @param {number} low
   * @param {number} high
   */
  async equations(equations, low, high) {
    const [engine, { csv, file }, found] = [this.#engine, csvCollector(), this.#found];
    const job = { name: "equation", options: { equations, low, high } };
    if (!(await this.#task.run(engine, "Searching the box", job, { ...this.#listeners(false), csv }))) return;
    const table = (found.table = file("equation.csv"));
    const origin = tubular("radius", ...equations.flatMap((equation) => ["--equation", equation]), `--box=${low}:${high}`, "-o", table.name);
    if (!found.scene) this.#figure.clear("The zero set has no regular point to draw");
    this.#finish({ engine, file: table, columns: [`1-${found.scene?.dim}`], origin }, origin, false);
  }

  /**
   * @param {Subject} subject
   * @param {boolean} onlyHere whether the points must be saved before a command can read them
   */
  async #measure(subject, onlyHere) {
    const [{ engine, file, columns }, table, found] = [subject, csvCollector(), this.#found];
    const listeners = { ...this.#listeners(true), csv: table.csv, tube: (/** @type {TubeSummary} */ tube) => void (found.tube = tube) };
    if (!(await this.#task.run(engine, "Reading the points", { name: "measure", file, options: { columns } }, listeners))) return;
    found.table = table.file("");
    const command = commandFor(subject, "radius");
    this.#finish(subject, onlyHere ? `# Save the points as ${file.name}\n${command}` : command, onlyHere);
  }

  /**
   * @param {boolean} ofCloud
   * @returns {Listeners}
   */
  #listeners(ofCloud) {
    const found = this.#found;
    return {
      cloud: (cloud) => {
        this.#figure.show((found.scene = cloud.scene));
        describeCloud(cloud);
        this.#task.show("Measuring");
      },
      radius: (result) => {
        describeResult((found.result = result), ofCloud);
        this.#task.show("Finding each point’s radius");
      },
      picture: (picture) => {
        found.scale = picture.scale;
        this.#figure.mark(picture);
      },
    };
  }

  /**
   * @param {Subject} subject
   * @param {string} command
   * @param {boolean} offerPoints
   */
  #finish(subject, command, offerPoints) {
    const { scene, scale = null, result, tube } = Object.assign(this.#found, { subject });
    this.#showCommand(command);
    byId("measure-more").hidden = false;
    byId("measure-points").hidden = !offerPoints;
    showTube(subject, scale, result?.radius ?? null, tube);
    if (scene) offerCurves(subject);
  }
}
