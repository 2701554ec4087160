// The frame round the views.

import { followLocation } from "./route.js";

followLocation();
