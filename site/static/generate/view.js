// The Generate view: what the server's models make. Each model gets the results that apply to it.

import { byId } from "../shell/page.js";
import { chosenLook, describeModel, offerModels, showChoices } from "./chooser.js";
import { offerConditions, showConditions } from "./conditions.js";
import { servedModels, stopConnecting } from "./connection.js";
import { showCurvature } from "./curvature.js";
import { showDensity } from "./density.js";
import { showGeodesic } from "./geodesic.js";
import { readGiven } from "./given.js";
import { showLateStart } from "./late-start.js";
import { abandonRequests, clearResults } from "./result.js";
import { reactions, settings } from "./settings.js";
import { showOwnSampler, showRival } from "./trajectories.js";
import { viewpoint } from "./viewpoint.js";

/** @type {ModelInfo[] | undefined} */
let offered;

function render() {
  const { values } = settings;
  const models = servedModels();
  if (!models) return;
  if (models !== offered) offerModels(models);
  offered = models;
  const named = models.find(({ name }) => name === values.model);
  const model = named ?? models[0];
  const unknown = `This server has no model “${values.model}”, so here is ${model.name}.`;
  byId("generate-unknown").textContent = named || !values.model ? "" : unknown;

  const before = viewpoint.model;
  const look = chosenLook(model);
  const subject = { model, columns: look.columns, given: readGiven(model, values.given) };
  viewpoint.look(model, look);
  if (model !== before) change(before, model);
  showChoices(model, look);
  showConditions(subject.given);

  // The two samplers' times are compared, so each has the server to itself.
  const first = showOwnSampler(subject, values);
  const others = [showDensity(subject, values, first), showLateStart(subject, values, first), showGeodesic(subject, values, first)];
  showRival(subject, values, Promise.all([first, ...others]));
  showCurvature(model);
}

/**
 * @param {ModelInfo | undefined} before
 * @param {ModelInfo} model
 */
function change(before, model) {
  const retrained = before?.name === model.name && before.digest !== model.digest;
  byId("generate-changed").textContent = retrained ? `The server has a new version of ${model.name}, which is shown here.` : "";
  describeModel(model);
  offerConditions(model);
  clearResults();
}

reactions.render = render;
reactions.hide = () => {
  stopConnecting();
  abandonRequests();
};
