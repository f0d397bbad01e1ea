import { h } from "../dom.js";
import { counted } from "../text.js";
import { wordLabel } from "./widgets.js";

const HIERARCHY = "lr:hierarchicalSubject";
const REPEATS = ["dc:subject", "digiKam:TagsList"];

function differences({ added, removed }) {
  const of = (fields, isAdded) =>
    Object.entries(fields).flatMap(([field, values]) => values.map((value) => ({ field, value, isAdded })));
  const all = [...of(added, true), ...of(removed, false)];
  const brief = all.filter(({ field }) => !REPEATS.includes(field));
  return brief.length ? brief : all;
}

const difference = ({ field, value, isAdded }) =>
  h(
    isAdded ? "ins.chip" : "del.chip",
    isAdded ? "+" : "−",
    field === HIERARCHY ? wordLabel(value) : `${field}: ${value}`,
  );

const entry = (change) =>
  h("li", h("span", change.target, h("small", change.action)), h("span.chips", differences(change).map(difference)));

const rest = (shown, total) =>
  total > shown.length && h("li.quiet", `and ${counted(total - shown.length, "more file")}`);

/** What a write did or would do to each file. */
export const changes = ({ changes, skipped, total_changes, total_skipped }) => [
  total_skipped > 0 &&
    h(
      "details",
      { open: !total_changes },
      h("summary", `${counted(total_skipped, "file")} left alone`),
      h(
        "ul.lines",
        skipped.map(({ file, cause }) => h("li", `${file}: ${cause}`)),
        rest(skipped, total_skipped),
      ),
    ),
  h("ul.changes", changes.map(entry), rest(changes, total_changes)),
];
