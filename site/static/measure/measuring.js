// Runs a measurement from any source, and shows its findings as they come.

import { tubular } from "../shell/command.js";
import { commandLine } from "../shell/controls.js";
import { Engine } from "../shell/engine.js";
import { enableExports, exportButtons, save } from "../shell/export.js";
import { byId, find, formatLength } from "../shell/page.js";
import { PAD_WIDTH } from "./camera.js";
import { clearCurves, offerCurves } from "./curves.js";
import { clearDimension, offerDimension } from "./dimension.js";
import { skipRehearsal } from "./rehearsal.js";
import { clearScales, showScales } from "./scales.js";
import { commandFor, csvCollector, jobFor, stemOf, tubeFlags } from "./subject.js";
import { Task } from "./task.js";
import { clearTube, showTube } from "./tube.js";
import { clearWords, describeColumns, describeResult, describeScene, describeSmoothed, describeUnlikeUnits } from "./words.js";

export class Measuring {
  // Ending a job ends its worker. With one of its own, a user's data need not wait for an example's to restart.
  #engine = new Engine();
  #exampleEngine = new Engine();
  #task;
  #showCommand = commandLine(byId("measure-command"));
  #figure;
  /** @type {Found} */
  #found = {};

  /**
   * @param {import("./figure.js").Figure} figure
   * @param {() => void} retry
   */
  constructor(figure, retry) {
    this.#figure = figure;
    const again = byId("measure-again");
    again.addEventListener("click", retry);
    const onCancel = () => {
      again.hidden = false;
      again.focus();
    };
    this.#task = new Task("working", "measure-problem", { retry, onCancel });
    exportButtons(byId("measure-exports"), {
      name: () => `${this.#found.subject && stemOf(this.#found.subject)}-radius`,
      json: () => this.#found.result,
      csv: () => this.#found.table ?? [],
      png: () => [find("#measure-figure canvas", HTMLCanvasElement)],
      caption: () => {
        const headline = ["verdict", "radius"].map((id) => byId(id).textContent).filter(Boolean).join(": ");
        return `${headline}\n${find("#measure-command code", HTMLElement).textContent}`;
      },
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
    clearDimension();
    clearScales();
    clearTube();
    clearCurves();
    byId("measure-smoothing").textContent = "";
    byId("measure-findings").classList.remove("of-table", "wide");
    for (const id of ["measure-more", "measure-again"]) byId(id).hidden = true;
  }

  /**
   * @param {File} file
   * @param {string[]} columns
   * @param {number} scale
   * @param {boolean} onDisk whether the user has the file already
   */
  file(file, columns, scale, onDisk) {
    skipRehearsal();
    return this.#measure({ engine: this.#engine, file, columns, scale }, !onDisk);
  }

  /**
   * @param {string} name
   * @param {number} seed
   * @param {number} scale
   */
  async example(name, seed, scale) {
    const [engine, { csv, file }, path] = [this.#exampleEngine, csvCollector(), `${name}.csv`];
    let origin = "";
    const recipe = (/** @type {Recipe} */ { shape, points, ambient, noise }) => {
      if (shape) origin = tubular("shape", shape, "-n", points, "--ambient", ambient, "--noise", noise, "--seed", seed, "-o", path);
    };
    if (await this.#task.run(engine, "Starting", { name: "preset", options: { name, seed } }, { recipe, csv })) {
      await this.#measure({ engine, file: file(path), columns: [], scale, origin }, !origin);
    }
  }

  /**
   * @param {Position[]} stroke
   * @param {number} scale
   */
  async drawing(stroke, scale) {
    const { csv, file } = csvCollector();
    const smoothed = (/** @type {Findings["smoothed"]} */ { closed, smoothing }) => {
      byId("measure-smoothing").textContent = `A hand trembles, so your line (thin, grey) was ${closed ? "closed and " : ""}smoothed over a length of ${formatLength(smoothing, 2)}.`
        + ` The radius is that of the smoothed curve, on a pad ${PAD_WIDTH} wide.`;
    };
    const job = { name: "stroke", options: { coords: stroke.flatMap(([x, y]) => [x, y]) } };
    if (await this.#task.run(this.#engine, "Smoothing", job, { smoothed, csv })) await this.file(file("drawing.csv"), [], scale, false);
  }

  /**
   * @param {string[]} equations
   * @param {number} low
   * @param {number} high
   */
  async equations(equations, low, high) {
    const [{ csv, file }, found, zeroSet] = [csvCollector(), this.#found, { equations, low, high }];
    const origin = tubular("radius", ...tubeFlags({ scale: 0, zeroSet }), "-o", "equation.csv");
    /** @type {Subject} */
    const subject = { engine: this.#engine, file: file("equation.csv"), columns: [], scale: 0, origin, zeroSet };
    this.#begin(subject, origin, false);
    const listeners = { ...this.#listeners(subject), csv };
    if (!(await this.#task.run(this.#engine, "Searching the box", jobFor(subject, "equation"), listeners))) return;
    if (!found.cloud) return this.#figure.clear("The zero set has no regular point to draw");
    found.table = file("equation.csv");
    this.#finish({ ...subject, file: found.table, columns: [`1-${found.cloud.scene.dim}`] });
  }

  /**
   * @param {Subject} subject
   * @param {boolean} onlyHere whether the points must be saved before a command can read them
   */
  async #measure(subject, onlyHere) {
    const [table, found] = [csvCollector(), this.#found];
    const command = commandFor(subject, "radius", ...tubeFlags(subject));
    this.#begin(subject, onlyHere ? `# Save the points as ${subject.file.name}\n${command}` : command, onlyHere);
    const listeners = { ...this.#listeners(subject), csv: table.csv };
    if (!(await this.#task.run(subject.engine, "Reading the points", jobFor(subject, "measure"), listeners))) return;
    found.table = table.file("");
    this.#offerDimension(subject);
    // A scale that gives no radius gives no tube either.
    this.#finish(found.smoothed?.smoothed_radius ? subject : { ...subject, scale: 0 });
  }

  /**
   * Readies the saving of a radius, which need not wait for the work after it.
   * @param {Subject} subject
   * @param {string} command
   * @param {boolean} offerPoints
   */
  #begin(subject, command, offerPoints) {
    this.#found.subject = subject;
    this.#showCommand(command);
    byId("measure-points").hidden = !offerPoints;
    enableExports(byId("measure-exports"), { csv: false });
  }

  /**
   * @param {Subject} subject
   * @returns {Listeners}
   */
  #listeners(subject) {
    const found = this.#found;
    return {
      cloud: (cloud) => {
        found.cloud = cloud;
        this.#show();
        this.#task.show("Measuring");
        if (cloud.file) describeColumns(cloud.file);
        if (this.#isWide) this.#offerDimension(subject);
      },
      radius: (result) => {
        found.result = result;
        this.#show();
        this.#task.show("Finding each point’s radius");
      },
      scales: (scales) => {
        found.smoothed = scales.chosen;
        found.followsScale = scales.follows_scale;
        if (found.result) found.result.smoothed = scales.chosen ? [scales.chosen] : (scales.curve ?? undefined);
        this.#show();
        if (!this.#hasOnlyUnits) showScales(scales);
      },
      picture: (picture) => {
        found.picture = picture;
        this.#show();
      },
      tube: (tube) => void (found.tube = tube),
    };
  }

  /** @param {Subject} subject */
  #offerDimension(subject) {
    offerDimension(subject, (overview) => {
      this.#found.overview = overview;
      this.#show();
    });
  }

  /** Whether the data has more columns than a picture has axes. */
  get #isWide() {
    return Boolean(this.#found.cloud?.file && this.#found.cloud.scene.dim > 3);
  }

  /** Whether the data is a table or an embedding that has no tube, or none yet. Its dimension then comes first. */
  get #isTable() {
    return this.#isWide && !this.#found.result?.radius && !this.#found.smoothed;
  }

  /** Whether the verdict on a table says more of its units than of its shape. */
  get #hasOnlyUnits() {
    return !this.#found.smoothed && Boolean(this.#found.result?.unlike_units);
  }

  /** Shows the picture and the headline that suit what has been found so far. */
  #show() {
    const { subject, cloud, overview, result, smoothed, picture } = this.#found;
    byId("measure-findings").classList.toggle("wide", this.#isWide);
    byId("measure-findings").classList.toggle("of-table", this.#isTable);
    if (overview && this.#isTable) {
      this.#figure.showTable(overview);
      describeScene(overview.scene, overview.standardised);
    } else if (cloud) {
      this.#figure.show(cloud.scene, picture);
      describeScene(cloud.scene, false);
    }
    if (!result) return;
    byId("measure-more").hidden = false;
    if (smoothed) describeSmoothed(smoothed, result, this.#found.followsScale);
    else if (this.#hasOnlyUnits) describeUnlikeUnits(result);
    else describeResult(result, !subject?.zeroSet, !this.#isWide);
  }

  /** @param {Subject} subject */
  #finish(subject) {
    const { picture, result, smoothed, tube } = this.#found;
    enableExports(byId("measure-exports"), { csv: true });
    if (!this.#hasOnlyUnits) showTube(subject, picture?.scale ?? null, smoothed?.smoothed_radius ?? result?.radius ?? null, tube);
    offerCurves(subject, !this.#isTable);
  }
}
