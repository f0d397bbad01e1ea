import { get } from "../api.js";
import { decide, settled } from "../decisions.js";
import { clamp, fill, h } from "../dom.js";
import { on } from "../events.js";
import { bindKeys } from "../keys.js";
import { action, empty, loader, loading, whenReady } from "../parts/empty.js";
import { enlarge, picture } from "../parts/picture.js";
import { heading, tabs, wordLabel } from "../parts/widgets.js";
import { link } from "../router.js";
import { baseName, percent, readable, sameWord } from "../text.js";

const KINDS = [{ title: "All" }, { title: "Wrong", problem: "wrong" }, { title: "Missing", problem: "missing" }];
const WORDING = {
  wrong: { finding: "Looks wrong", yes: "Keep", no: "Reject" },
  missing: { finding: "Looks missing", yes: "Add", no: "Leave out" },
};

export function audit(root, { problem }, signal) {
  const body = h("div.scroll");
  const choices = KINDS.map((kind) => ({
    ...kind,
    href: link("audit", { problem: kind.problem }),
    isCurrent: kind.problem === problem,
  }));
  const about = "Keywords that the rest of your photos disagree with, most suspect first.";
  fill(root, heading("Audit", about, tabs("Kind of finding", choices)), body);
  let [findings, active] = [[], 0];

  function select(index) {
    active = clamp(index, 0, findings.length - 1);
    findings[active]?.element.focus();
  }

  function mark(finding, accepted) {
    finding.accepted = accepted;
    finding.element.dataset.mark = accepted === null ? "" : accepted ? "yes" : "no";
    const [yes, no] = finding.element.querySelectorAll("button");
    [yes.ariaPressed, no.ariaPressed] = [accepted === true, accepted === false];
  }

  function answer(index, accepted) {
    const finding = findings[index];
    if (!finding) return;
    if (finding.accepted !== accepted) {
      finding.earlier.push(finding.accepted);
      decide([{ photo: finding.photo.id, word: finding.word, accepted }]);
    }
    mark(finding, accepted);
    select(accepted === null ? index : index + 1);
  }

  function card({ photo, word, problem, score }, index) {
    const button = (accepted, name) => {
      const onclick = () => answer(index, findings[index].accepted === accepted ? null : accepted);
      return h("button", { "data-mark": name, "aria-pressed": "false", onclick }, WORDING[problem][name]);
    };
    const label = `${WORDING[problem].finding}: ${readable(word)} on ${photo.file}`;
    return h(
      "li.finding",
      { tabindex: -1, "aria-label": label, onfocusin: () => (active = index) },
      h("a", { href: link("photo", { id: photo.id }), "aria-label": photo.file, tabindex: -1 }, picture(photo)),
      h("div.caption", h("span", baseName(photo.file)), h("span.score", percent(score))),
      h(
        "div.claim",
        h("strong.two-lines", wordLabel(word)),
        h("span.state", { "data-problem": problem }, WORDING[problem].finding),
      ),
      h("div.controls", button(true, "yes"), button(false, "no")),
    );
  }

  function show(suspects) {
    findings = suspects.map((suspect, index) => ({
      ...suspect,
      accepted: null,
      earlier: [],
      element: card(suspect, index),
    }));
    const text = "Findings appear when a word has enough tagged photos to judge each one by the others.";
    if (!findings.length) return fill(body, empty("yes", "Nothing looks amiss", text, action("What next", "next")));
    const again = h("button.more", { onclick: reload }, "Audit again with your answers");
    fill(
      body,
      h(
        "ul.findings",
        findings.map(({ element }) => element),
      ),
      again,
    );
    select(0);
  }

  function showUndone([{ photo, word }]) {
    const index = findings.findIndex((finding) => finding.photo.id === photo && sameWord(finding.word, word));
    if (index < 0) return reload();
    mark(findings[index], findings[index].earlier.pop() ?? null);
    select(index);
  }

  function move(key) {
    if (!findings.length) return;
    const columns = getComputedStyle(body.firstChild).gridTemplateColumns.split(" ").length;
    select(active + { arrowleft: -1, arrowright: 1, n: 1, arrowup: -columns, arrowdown: columns }[key]);
  }

  const reload = loader(body, signal, (latest) => settled().then(() => get("audit", { problem }, latest)), show);
  const keys = [
    { keys: ["arrowleft", "arrowup", "arrowdown", "arrowright"], label: "move", repeats: true, run: move },
    { keys: ["n"], run: move },
    { keys: ["y"], label: "the word fits", run: () => answer(active, true) },
    { keys: ["x"], label: "it does not", run: () => answer(active, false) },
    { keys: ["backspace"], label: "clear", run: () => answer(active, null) },
    { keys: ["o"], label: "enlarge", run: () => findings.length && enlarge(findings[active].photo) },
  ];
  whenReady(body, signal, () => {
    bindKeys(keys, signal);
    on("undone", showUndone, signal);
    fill(body, loading("Checking each keyword against the other photos…"));
    reload();
  });
}
