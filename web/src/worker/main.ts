// The engine's worker.

import load from "../engine/macrolife.js";
import { serve } from "../shared/channel.js";
import { Commands } from "./commands.js";

serve(load().then(() => new Commands()));
