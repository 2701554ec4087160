// The Generate view: what the server's models make. Each model gets the results that apply to it.

import { byId } from "../shell/page.js";
import { chosenColumns, describeModel, offerModels, showChoices } from "./chooser.js";
import { servedModels, stopConnecting } from "./connection.js";
import { showCurvature } from "./curvature.js";
import { showDensity } from "./density.js";
import { showGeodesic } from "./geodesic.js";
import { showLateStart } from "./late-start.js";
import { abandonRequests, clearResults } from "./result.js";
import { reactions, settings } from "./settings.js";
import { showOwnSampler, showRival } from "./trajectories.js";
import { viewpoint } from "./viewpoint.js";

/** @type {ModelInfo[] | undefined} */
let offered;

function render() {
  const { values } = settings;
  const models = servedModels(render);
  if (!models) return;
  if (models !== offered) offerModels((offered = models));
  const named = models.find(({ name }) => name === values.model);
  const model = named ?? models[0];
  byId("generate-unknown").textContent = named || !values.model ? "" : `This server has no model “${values.model}”, so here is ${model.name}.`;
  if (model !== viewpoint.model) {
    describeModel(model);
    clearResults();
  }
  const columns = chosenColumns(model);
  showChoices(columns);
  viewpoint.look(model, columns, values.sphere === "map");

  // The two samplers' times are compared, so each has the server to itself.
  const first = showOwnSampler(model, values.seed);
  const others = [showDensity(model, values, first), showLateStart(model, values, first), showGeodesic(model, values, first)];
  showRival(model, values.seed, Promise.all([first, ...others]));
  showCurvature(model);
}

reactions.render = render;
reactions.hide = () => {
  stopConnecting();
  abandonRequests();
};
