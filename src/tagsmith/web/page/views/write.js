import { get, post } from "../api.js";
import { settled, unsaved } from "../decisions.js";
import { fill, h } from "../dom.js";
import { on } from "../events.js";
import { changes } from "../parts/changes.js";
import { empty, loader, loading, whenReady } from "../parts/empty.js";
import { say } from "../parts/notices.js";
import { heading } from "../parts/widgets.js";
import { poll } from "../status.js";
import { counted } from "../text.js";

const APPLICATION = "tagsmith.application";
const TITLES = {
  lightroom: "Lightroom Classic",
  captureone: "Capture One",
  digikam: "digiKam",
  immich: "Immich",
  photoprism: "PhotoPrism",
  windows: "Windows",
};
const JOBS = {
  write: { button: "Write", done: "Wrote", nothing: "The files already hold all of this." },
  unwrite: { button: "Take back from", done: "Took back from", nothing: "No file holds a suggestion." },
};

export function write(root, _, signal) {
  const load = () => get("applications");
  const show = (applications) => offer(root, applications, signal);
  whenReady(root, signal, loader(root, signal, load, show));
}

function offer(root, applications, signal) {
  const option = ({ name }) =>
    h("option", { value: name, selected: name === localStorage.getItem(APPLICATION) }, TITLES[name] ?? name);
  const app = h("select", h("option", { value: "" }, "Any application"), applications.map(option));
  const [suggestions, plain, embed] = [true, false, false].map((checked) => h("input", { type: "checkbox", checked }));
  const choice = (input, title, meaning) => h("label.check", input, h("span", title, h("small", meaning)));
  const [advice, outcome] = [h("p.tip"), h("section.outcome", { "aria-label": "Changes" })];
  const preview = h("button.primary", { onclick: () => run("write", true) }, "Preview");
  const options = h(
    "fieldset.stack",
    { "aria-label": "Options", onchange: reset },
    h("label.field", "For", app),
    choice(suggestions, "Include suggestions", "Otherwise, only the words that you confirmed."),
    choice(plain, "As plain keywords", "Otherwise, suggestions go under a tagsmith branch."),
    choice(embed, "Inside the photos", "Needs ExifTool. Otherwise, only sidecars change."),
    advice,
    preview,
    h("button", { onclick: () => run("unwrite", true) }, "Take suggestions back…"),
  );
  const about = "Store keywords where your photo software reads them.";
  fill(root, heading("Write", about), h("div.scroll.writing", options, outcome));

  function reset() {
    localStorage.setItem(APPLICATION, app.value);
    const chosen = applications.find(({ name }) => name === app.value);
    const ignoresSidecars = chosen?.needs_embedding && !embed.checked;
    fill(
      advice,
      ignoresSidecars && "It ignores the sidecars of JPEG files: write inside the photos for those. ",
      chosen?.advice,
    );
    fill(outcome, empty("write", "See it before it happens", "The preview lists each change, and touches no file."));
  }

  async function send(job, dry_run) {
    options.disabled = true;
    try {
      await settled();
      if (unsaved().length) throw new Error("some decisions are not saved yet");
      const how = {
        app: app.value || null,
        suggestions: suggestions.checked,
        plain: plain.checked,
        embed: embed.checked,
      };
      const result = await post(job, job === "write" ? { ...how, dry_run } : { dry_run });
      if (!dry_run) say(`${JOBS[job].done} ${counted(result.total_changes, "file")}`); // even if the view was left
      return result;
    } finally {
      options.disabled = false;
      poll();
    }
  }

  function show(job, isPreview, result) {
    const files = counted(result.total_changes, "file");
    const title = isPreview ? `${files} would change` : `${JOBS[job].done} ${files}`;
    const goAhead =
      isPreview && h("button.primary", { onclick: () => run(job, false) }, `${JOBS[job].button} ${files}`);
    if (result.total_changes || result.total_skipped) {
      fill(outcome, h("header", h("h2", title), result.total_changes > 0 && goAhead), changes(result));
    } else fill(outcome, empty("yes", "Nothing to change", JOBS[job].nothing));
    outcome.tabIndex = -1;
    outcome.focus(); // not the button, lest a second Enter write before the preview is read
  }

  function run(job, isPreview) {
    fill(outcome, loading(isPreview ? "Working out what would change…" : "Changing your files…"));
    const load = () => send(job, isPreview);
    loader(outcome, signal, load, (result) => show(job, isPreview, result))();
  }

  on("undone", () => options.disabled || reset(), signal);
  reset();
  preview.focus();
}
