// Draws the page, and then shows what its address asks for.

import { followAddress } from "./address.js";
import { followInput } from "./cursor.js";
import { followEdits } from "./edits.js";
import { followListing } from "./listing.js";
import { drawMatrix } from "./matrix.js";
import { drawOverview } from "./overview.js";
import { drawPatterns } from "./patterns.js";
import { followPrinting } from "./print.js";
import { followSaving } from "./saving.js";
import { drawSimilar } from "./similar.js";
import { followViews } from "./views.js";

drawOverview();
drawPatterns();
drawSimilar();
drawMatrix();
// A view steps through the listing, so the listing must hear of a new address first.
followListing();
followInput();
followViews();
followSaving();
followEdits();
followPrinting();
followAddress();
