import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { folded, sameWord } from "../text.js";
import { wordLabel } from "./widgets.js";

const SHOWN = 7;
let made = 0;

const tidy = (text) =>
  text
    .split(/[|›]/)
    .map((level) => level.trim().replace(/\s+/g, " "))
    .filter(Boolean)
    .join("|");

/** The known words that hold the text, closest first. The text itself follows them, unless it is one of them. */
function choicesFor(text, known) {
  const typed = folded(text);
  const rank = ({ path, leaf }) => [path === typed, leaf === typed, leaf.startsWith(typed), true].indexOf(true);
  const matches = known
    .filter(({ path }) => path.includes(typed))
    .sort((one, other) => rank(one) - rank(other) || one.leaf.length - other.leaf.length)
    .slice(0, SHOWN);
  if (matches.some(({ word }) => sameWord(word, text))) return matches;
  // Enter completes a word that was begun, but "cat" must not become "education".
  return matches.toSpliced(matches.filter((match) => rank(match) < 3).length, 0, { word: text, isNew: true });
}

/** A combobox of the vocabulary, which also takes a new word. */
export function wordInput(label, onChoose) {
  const id = `words-${made++}`;
  const list = h("ul.choices", { id, role: "listbox", "aria-label": "Words", hidden: true });
  const input = h("input", {
    role: "combobox",
    "aria-label": label,
    "aria-controls": id,
    "aria-autocomplete": "list",
    "aria-expanded": "false",
    placeholder: label,
    maxlength: 200,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    onfocus: () => (loaded = loadWords()),
    oninput: () => offer(),
    onblur: () => show([]),
    onkeydown,
  });
  let [known, choices, active, loaded] = [[], [], 0, null];

  async function loadWords() {
    const words = await get("words").catch(() => []);
    known = words.map((word) => ({ word, path: folded(word), leaf: folded(word.split("|").pop()) }));
    loaded = null;
    if (document.activeElement === input) offer();
  }

  const offer = () => show(tidy(input.value) ? choicesFor(tidy(input.value), known) : []);

  function show(shown, at = 0) {
    [choices, active] = [shown, at];
    const option = ({ word, isNew }, index) =>
      h(
        "li",
        {
          id: `${id}-${index}`,
          role: "option",
          "aria-selected": `${index === active}`,
          onmousedown: (event) => event.preventDefault(),
          onclick: () => choose(word),
        },
        wordLabel(word),
        isNew && h("small", "new word"),
      );
    fill(list, choices.map(option)).hidden = !choices.length;
    input.ariaExpanded = `${choices.length > 0}`;
    if (choices.length) input.setAttribute("aria-activedescendant", `${id}-${active}`);
    else input.removeAttribute("aria-activedescendant");
  }

  function clear() {
    input.value = "";
    show([]);
  }

  function choose(word) {
    clear();
    onChoose(word);
  }

  async function onkeydown(event) {
    if (event.key === "Escape") clear();
    if (event.isComposing || !choices.length) return;
    const step = { ArrowDown: 1, ArrowUp: choices.length - 1 }[event.key];
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    if (step) return show(choices, (active + step) % choices.length);
    if (!loaded) return choose(choices[active].word);
    const typed = tidy(input.value); // a quick typist is ahead of the vocabulary
    clear();
    await loaded;
    onChoose(choicesFor(typed, known)[0].word);
  }

  return { element: h("div.combobox", input, list), input };
}
