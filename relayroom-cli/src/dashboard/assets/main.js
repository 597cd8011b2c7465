// Every page works without these modules. They keep it current, and keep what is typed into it.

import "./copy.js";
import "./forms.js";
import "./keys.js";
import "./live.js";
import "./menus.js";
import "./notify.js";
import "./ticks.js";
import "./triage.js";
