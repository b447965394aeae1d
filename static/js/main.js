// Each module adds one behavior to pages that already work without it.

import "./activity.js";
import "./album.js";
import "./buttons.js";
import "./duplicates.js";
import "./filters.js";
import "./keys.js";
import "./login.js";
import "./more.js";
import "./palette.js";
import "./region.js";
import "./ticks.js";
import "./upload.js";
import "./viewer.js";
import "./zoom.js";
