// The frame round the views.

import { byId } from "./page.js";
import { followLocation } from "./route.js";

/** A browser allows this only over HTTPS and on localhost. Without it the page still works online. */
async function keepOffline() {
  await navigator.serviceWorker.register("service-worker.js");
  await navigator.serviceWorker.ready;
  byId("offline").hidden = false;
}

followLocation();
keepOffline().catch(() => undefined);
