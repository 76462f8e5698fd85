import "uplot/dist/uPlot.min.css";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/layout.css";
import "./styles/notes.css";
import "./styles/fields.css";
import "./styles/calls.css";
import "./styles/views.css";
import "./styles/course.css";
import "./styles/faults.css";
import { render } from "preact";
import { followLab } from "./link/follow.js";
import { applyTheme } from "./parts/theme.js";
import { Shell } from "./shell.js";

applyTheme();
render(<Shell />, document.body);
void followLab();
