// Starts the viewer. The address decides what is shown, and every selection is a link to another.

import { markChange } from "./change.js";
import { shellPart } from "./dom.js";
import { icon } from "./icons.js";
import { followKeyboard } from "./keyboard.js";
import { followServer } from "./live.js";
import { showPanel } from "./panel.js";
import { followPointer } from "./pointer.js";
import { Project } from "./project.js";
import { readRoute } from "./route.js";
import { Search } from "./search.js";
import { Stage } from "./stage.js";
import { followTheme } from "./theme.js";
import { showTools } from "./tools.js";
import { unpackData } from "./unpack.js";
import { viewOf } from "./views.js";

/** @import { PageData } from "./data.js" */

const ZOOM_STEP = 1.5;

/** @param {PageData} data */
function projectOf(data) {
  const project = new Project(data);
  if (data.change) project.change = markChange(project, data.change);
  return project;
}

/** @param {Stage} stage */
function connectButtons(stage) {
  const { camera } = stage;
  const actions = {
    "zoom-in": () => camera.glideTo(camera.zoomed(ZOOM_STEP)),
    "zoom-out": () => camera.glideTo(camera.zoomed(1 / ZOOM_STEP)),
    fit: () => stage.fit(),
    columns: () => {
      stage.toggleAll();
      shellPart("columns").setAttribute("aria-pressed", `${stage.showsAllColumns}`);
    },
    keys: () => /** @type {HTMLDialogElement} */ (shellPart("help")).showModal(),
    theme: followTheme(() => {
      stage.painter.forgetTheme();
      stage.draw();
    }),
  };
  for (const [id, action] of Object.entries(actions))
    shellPart(id).addEventListener("click", action);
  for (const holder of document.querySelectorAll("[data-icon]")) {
    holder.prepend(icon(holder.getAttribute("data-icon") ?? ""));
  }
}

/** Resolves once the browser has shown what is drawn. */
function afterPaint() {
  return new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}

async function startViewer() {
  let project = projectOf(await unpackData("outline"));
  document.body.classList.toggle("of-change", project.change !== undefined);
  const stage = new Stage();
  const search = new Search();

  /** @param {boolean} isNewData */
  const show = (isNewData) => {
    const route = readRoute(project, location.hash);
    const { node, column } = route;
    const panel = shellPart("panel");
    const [scrolled, hadFocus] = [panel.scrollTop, panel.contains(document.activeElement)];
    stage.show(viewOf(project, route), node && { node, column }, isNewData);
    if (stage.scene) showTools(project, route, stage.scene);
    showPanel(project, route);
    panel.scrollTop = isNewData ? scrolled : 0;
    if (hadFocus) panel.focus();
  };

  connectButtons(stage);
  followPointer(stage);
  followKeyboard(stage);

  // Only the overview can be drawn without the details. A tab that is hidden paints nothing.
  const firstAddress = location.hash;
  const isOverview = firstAddress === "" && !document.hidden;
  if (isOverview) {
    show(true);
    await afterPaint();
    performance.mark("painted");
  }
  project.addDetails(await unpackData("details"));
  search.use(project);
  addEventListener("hashchange", () => show(false));
  if (!isOverview || location.hash !== firstAddress) show(!isOverview);
  afterPaint().then(() => performance.mark("ready"));

  const { version } = document.documentElement.dataset;
  if (!version) return;
  followServer(version, (data) => {
    project = projectOf(data);
    project.addDetails(data.details ?? []);
    search.use(project);
    show(true);
  });
}

startViewer();
