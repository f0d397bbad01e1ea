import { undo, unsaved } from "../decisions.js";
import { byId, fill, h } from "../dom.js";
import { on } from "../events.js";
import { link } from "../router.js";
import { lookAgain, status } from "../status.js";
import { baseName, counted, number } from "../text.js";
import { showDialog } from "./dialog.js";
import { showHelp } from "./help.js";
import { icon } from "./icons.js";
import { iconButton } from "./widgets.js";

const THEME = "tagsmith.theme";

export function buildSidebar(views) {
  const entry = ({ name, title }, index) =>
    h(
      "a",
      { href: link(name), "data-view": name, "aria-keyshortcuts": index + 1 },
      icon(name),
      title,
      h("kbd", { "aria-hidden": "true" }, index + 1),
    );
  fill(byId("views"), views.map(entry));
  fill(
    byId("tools"),
    iconButton("undo", "Undo", undo),
    iconButton("refresh", "Look for new photos", lookAgain),
    iconButton("theme", "Switch between light and dark", switchTheme),
    iconButton("keys", "Show the keys", showHelp),
  );
  document.documentElement.style.colorScheme = localStorage.getItem(THEME) ?? "";
  showLibrary();
}

export function markView({ name }) {
  for (const entry of byId("views").children) {
    entry.ariaCurrent = entry.dataset.view === name ? "page" : null;
    if (entry.ariaCurrent) byId("views").scrollLeft = entry.offsetLeft - (innerWidth - entry.offsetWidth) / 2;
  }
}

/** Switching back returns the choice to the system. */
function switchTheme() {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  if (localStorage.getItem(THEME) === other) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, other);
  document.documentElement.style.colorScheme = localStorage.getItem(THEME) ?? "";
}

function showLibrary() {
  const [folder, photos, decisions] = [h("strong"), h("span"), h("span.tally")];
  const [activity, bar] = [h("span"), h("progress", { "aria-label": "Progress" })];
  const work = h("div.work", { hidden: true }, activity, bar);
  const showWarnings = () =>
    showDialog(
      "Warnings",
      h(
        "ul.lines",
        status.warnings.map((line) => h("li", line)),
      ),
    );
  const warnings = h("button.link", { hidden: true, onclick: showWarnings });
  fill(byId("library"), work, folder, photos, decisions, warnings);

  function update() {
    if (!status) return;
    fill(folder, baseName(status.folder)).title = status.folder;
    fill(photos, `${counted(status.photos, "photo")}, ${number(status.tagged)} tagged`);
    const waiting = unsaved().length;
    fill(decisions, waiting ? `${number(waiting)} to save…` : `${counted(status.decisions, "decision")} saved`);
    fill(warnings, counted(status.warnings.length, "warning")).hidden = !status.warnings.length;
    work.hidden = !status.activity;
    fill(activity, status.activity, status.total ? ` ${number(status.done)} of ${number(status.total)}` : "…");
    if (status.total) bar.value = status.done / status.total;
    else bar.removeAttribute("value");
  }
  on("status", update);
  on("saving", update);
}
