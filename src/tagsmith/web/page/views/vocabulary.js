import { get } from "../api.js";
import { settled } from "../decisions.js";
import { fill, h } from "../dom.js";
import { on } from "../events.js";
import { action, empty, loader, whenReady } from "../parts/empty.js";
import { strip } from "../parts/strip.js";
import { heading, meter, wordLabel } from "../parts/widgets.js";
import { link, remember } from "../router.js";
import { counted, folded, number, percent, readable } from "../text.js";

const AT_A_TIME = 100;
const ADVICE = { fine: "Known", "needs examples": "Needs examples", "not learnable": "Not learnable" };
const COLUMNS = {
  word: "Word",
  examples: "Examples",
  rejections: "Rejected",
  precision: "Precision",
  recall: "Recall",
  candidates: "Waiting",
};
const MEANINGS = {
  precision: "The estimated share of its suggestions that are right",
  recall: "The estimated share of its photos that are found",
  candidates: "Photos that are likely to have it, and have no answer yet",
};

export function vocabulary(root, parameters, signal) {
  whenReady(root, signal, () => report(root, parameters, signal));
}

function report(root, { sort, needy }, signal) {
  let [words, isReversed] = [[], false];
  if (!Object.hasOwn(COLUMNS, sort)) sort = "examples";
  const [body, about] = [h("div.scroll"), h("span")];
  const filter = h("input", {
    type: "search",
    "aria-label": "Filter words",
    placeholder: "Filter",
    oninput: () => draw(),
  });
  const onlyNeedy = h("input", { type: "checkbox", checked: Boolean(needy), onchange: () => draw() });
  fill(root, heading("Vocabulary", about, h("label.check", onlyNeedy, "Needs examples"), filter), body);

  function sortBy(column) {
    [sort, isReversed] = [column, column === sort && !isReversed];
    draw();
    body.querySelector("[aria-sort] button").focus();
  }

  function header([column, title]) {
    const order = (column === "word") === isReversed ? "descending" : "ascending";
    const button = h("button.link", { title: MEANINGS[column], onclick: () => sortBy(column) }, title);
    return h(`th.by-${column}`, { scope: "col", "aria-sort": column === sort && order }, button);
  }

  function compare(one, other) {
    const order = sort === "word" ? one.word.localeCompare(other.word) : (other[sort] ?? -1) - (one[sort] ?? -1);
    return isReversed ? -order : order;
  }

  function draw() {
    remember("vocabulary", { sort, needy: onlyNeedy.checked });
    const isWanted = ({ word, advice }) =>
      folded(word).includes(folded(filter.value.trim())) && (!onlyNeedy.checked || advice === "needs examples");
    const left = words.filter(isWanted).sort(compare);
    if (!left.length) {
      const title = words.length ? "No word matches" : "No words yet";
      return fill(
        body,
        empty("vocabulary", title, "You can teach any word you like.", action("Teach a word", "teach")),
      );
    }
    const rows = h("tbody");
    const more = h("button.more", { onclick: addRows });
    function addRows() {
      rows.append(...left.splice(0, AT_A_TIME).map(row));
      fill(more, `Show more of the other ${counted(left.length, "word")}`).hidden = !left.length;
    }
    addRows();
    const rest = [h("th.advice", { scope: "col" }, "State"), h("th.photos", { scope: "col" }, "Photos")];
    fill(body, h("table.words", h("thead", h("tr", Object.entries(COLUMNS).map(header), rest)), rows), more);
  }

  function show(loaded) {
    words = loaded;
    const needy = words.filter(({ advice }) => advice === "needs examples").length;
    fill(about, `${counted(words.length, "word")}, ${number(needy)} in need of examples. Choose one to review it.`);
    draw();
  }

  const reload = loader(body, signal, (latest) => settled().then(() => get("vocabulary", {}, latest)), show);
  on("undone", reload, signal);
  on("changed", reload, signal);
  reload();
}

function row({ word, is_builtin, examples, rejections, precision, recall, candidates, advice, photos }) {
  const share = (value) =>
    value === null
      ? h("span.quiet", { title: "Too few answers to tell" }, "–")
      : [meter(value), h("span.share", percent(value))];
  const review = h("a", { href: link("word", { word }), title: `Review ${readable(word)}` }, wordLabel(word));
  return h(
    "tr",
    h("th.two-lines", { scope: "row" }, review, is_builtin && h("small", "built in")),
    h("td.by-examples", number(examples)),
    h("td.by-rejections", number(rejections)),
    h("td.by-precision", share(precision)),
    h("td.by-recall", share(recall)),
    h("td.by-candidates", number(candidates)),
    h("td.advice", h("span.state", { "data-advice": advice }, ADVICE[advice])),
    h("td.photos", strip(photos.slice(0, 4), { tabindex: -1 })),
  );
}
