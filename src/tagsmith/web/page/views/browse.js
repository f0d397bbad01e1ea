import { clamp, fill, h } from "../dom.js";
import { on } from "../events.js";
import { bindKeys } from "../keys.js";
import { action, empty, failed, noPhotos, notReady } from "../parts/empty.js";
import { Grid } from "../parts/grid.js";
import { icon } from "../parts/icons.js";
import { picture } from "../parts/picture.js";
import { Results } from "../parts/results.js";
import { iconButton, wordLabel } from "../parts/widgets.js";
import { go, link, remember } from "../router.js";
import { status } from "../status.js";
import { counted } from "../text.js";

const TYPING_MS = 300;

export function browse(root, { query = "", like, untagged, at }, signal) {
  let [results, searching, timer] = [null, null, null];
  const grid = new Grid({ onOpen: open, signal });
  const [summary, notice] = [h("div.summary", { role: "status" }), h("div.notice")];
  const input = h("input", {
    type: "search",
    value: query,
    maxlength: 500,
    "aria-label": "Search",
    placeholder: "Search: beach -people, or describe a photo",
    oninput: () => (clearTimeout(timer), (timer = setTimeout(search, TYPING_MS))),
    onkeydown: (event) => event.key === "ArrowDown" && (event.preventDefault(), grid.element.focus()),
  });
  const onlyUntagged = h("input", { type: "checkbox", checked: Boolean(untagged), onchange: () => search() });
  const onsubmit = (event) => (event.preventDefault(), search(), grid.element.focus());
  const form = h(
    "form.toolbar",
    { role: "search", onsubmit },
    h("div.search", icon("search"), input),
    h("label.check", onlyUntagged, "Untagged only"),
  );
  fill(root, h("h1.unseen", "Photos"), form, summary, h("div.results", grid.element, notice));

  function open(card, index) {
    remember("photos", { ...results.search, at: index });
    go("photo", { id: card.id, ...results.search, at: `${index}` });
  }

  function search(start = 0) {
    clearTimeout(timer);
    if (signal.aborted) return;
    searching?.abort();
    searching = new AbortController();
    let isShown = false;
    const onPage = () => {
      if (isShown) grid.update();
      else grid.show(results, clamp(start, 0, results.total - 1));
      isShown = true;
      describe();
    };
    const onError = (error) => (
      fill(summary),
      fill(
        notice,
        failed(error, () => search()),
      )
    );
    const wanted = { query: input.value.trim(), like, untagged: onlyUntagged.checked };
    results = new Results(wanted, { onPage, onError, signal: AbortSignal.any([signal, searching.signal]) });
    results.want(start, start);
    summary.ariaBusy = true;
    remember("photos", { ...wanted, at: start });
  }

  function describe() {
    const { total, words, excluded, text } = results.summary;
    fill(notice, !total && nothing());
    summary.ariaBusy = null;
    const description = JSON.stringify([total, words, excluded, text, like]);
    if (summary.firstChild && summary.dataset.shown === description) return; // or a screen reader would repeat it
    summary.dataset.shown = description;
    const dropLike = iconButton("no", "Stop comparing", () => ((like = null), search()));
    fill(
      summary,
      h("span.count", counted(total, "photo")),
      like && h("span.chip", picture({ id: like }), "similar to this", dropLike),
      words.map((word) => h("span.chip", icon("word"), wordLabel(word))),
      excluded.map((word) => h("span.chip", "without", wordLabel(word))),
      text && h("span.chip", "looks like", h("q", text)),
      words.length === 1 && h("a", { href: link("word", { word: words[0] }) }, "Review this word"),
    );
  }

  function nothing() {
    if (!status?.photos) return noPhotos();
    if (results.search.query || like) {
      return notReady() ?? empty("search", "No photo matches", "Try fewer words.", action("Show all photos", "photos"));
    }
    return empty("yes", "Every photo is tagged", "The audit finds keywords that look wrong.", action("Audit", "audit"));
  }

  function refresh() {
    results.expire();
    if (results.summary) grid.update();
    else search();
  }

  function findSimilar() {
    const card = results.at(grid.active);
    if (card) go("photos", { like: card.id });
  }

  on("changed", refresh, signal);
  on("undone", refresh, signal);
  const keys = [
    { keys: ["l"], label: "similar", run: findSimilar },
    { keys: ["/"], label: "search", run: () => (input.focus(), input.select()) },
  ];
  bindKeys([...grid.keys, ...keys], signal);
  grid.element.focus();
  search(Math.max(0, parseInt(at) || 0));
}
