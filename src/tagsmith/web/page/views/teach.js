import { get } from "../api.js";
import { decide } from "../decisions.js";
import { fill, h } from "../dom.js";
import { bindKeys } from "../keys.js";
import { empty, loader, whenReady } from "../parts/empty.js";
import { say } from "../parts/notices.js";
import { Sheet, SHEET_SIZE } from "../parts/sheet.js";
import { heading, keyButton } from "../parts/widgets.js";
import { go, remember } from "../router.js";
import { counted } from "../text.js";

const CANDIDATES = 20 * SHEET_SIZE;

export function teach(root, parameters, signal) {
  whenReady(root, signal, () => ask(root, parameters, signal));
}

function ask(root, { word = "", query = "" }, signal) {
  const name = h("input", { value: word, required: true, maxlength: 200, placeholder: "Rex, or Animals|Dog" });
  const looks = h("input", { value: query, maxlength: 500, placeholder: "black dog" });
  const [body, controls] = [h("div.frame"), h("div.controls")];
  const picked = new Set();
  let picking;

  async function load(latest) {
    [word, query] = [name.value.trim(), looks.value.trim()];
    remember("teach", { word, query });
    if (!query) return get("candidates", { word, limit: CANDIDATES }, latest);
    return (await get("photos", { query, limit: CANDIDATES }, latest)).photos;
  }

  function show(cards, start = 0) {
    picking?.abort();
    picking = new AbortController();
    const shown = cards.slice(start, start + SHEET_SIZE);
    if (!shown.length) return fill(body, empty("search", "No photos to offer", "Describe it in other words."));
    const tally = h("span.count");
    const onChange = () => {
      shown.forEach(({ id }, index) => (sheet.marks[index] ? picked.add(id) : picked.delete(id)));
      fill(tally, `${counted(picked.size, "example")} picked`);
    };
    const sheet = new Sheet(shown, { marks: shown.map(({ id }) => picked.has(id) || null), isPicking: true, onChange });
    const more = () => show(cards, start + SHEET_SIZE < cards.length ? start + SHEET_SIZE : 0);
    fill(controls, tally, keyButton("Others", "N", more), keyButton("Learn it", "Enter", learn, ".primary"));
    fill(body, sheet.element);
    onChange();
    sheet.focus();
    const keys = [
      { keys: ["enter"], label: "learn it", run: learn },
      { keys: ["n"], label: "other photos", run: more },
    ];
    bindKeys([...sheet.keys, ...keys], AbortSignal.any([signal, picking.signal]));
  }

  function learn() {
    const word = name.value.trim();
    if (!word) return name.reportValidity();
    if (!picked.size) return say("Pick at least one example");
    decide([...picked].map((photo) => ({ photo, word, accepted: true })));
    go("word", { word });
  }

  const find = loader(body, signal, load, show);
  function onsubmit(event) {
    event.preventDefault();
    if (name.value.trim() !== word) picked.clear();
    picking?.abort();
    fill(body);
    find();
  }

  const form = h(
    "form.toolbar",
    { onsubmit },
    h("label.field", "Name", name),
    h("label.field", "What it looks like (optional)", looks),
    h("button", "Find examples"),
  );
  fill(root, heading("Teach a word", "Name it, and pick a few photos that show it.", controls), form, body);
  name.focus();
  if (word) return find();
  const text =
    "A pet, a place, a style of your own. Three or four examples make a start, and each answer after that helps.";
  fill(body, empty("teach", "Any word can be learned", text));
}
