// Shows what the labels add up to: shares, advice, recall, agreement, and the suggested clusters.

import { chartOf } from "./chart.js";
import { byId, colourOf, element, isolated, percent, personName } from "./elements.js";

const MOST_ADVICE = 4;

/** Fill one part of the side bar, or hide it if it has nothing. */
function fill(id, children) {
  byId(id).replaceChildren(...children);
  byId(`${id}-part`).hidden = !children.length;
}

const link = (text, onclick) => element("button", { className: "link", onclick }, text);

function recallTable(recalls, named) {
  const row = (tag, ...cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const rows = recalls.map(({ sense, found, tested, low, high }) =>
    row("td", named(sense), `${found} of ${tested}`, percent(found / tested), `${percent(low)} to ${percent(high)}`),
  );
  return element("table", {}, row("th", "Sense", "Found", "Recall", "95% interval"), ...rows);
}

function agreementLine(pair, annotator, chooseQueue) {
  const kappa = pair.kappa === null ? "kappa is not defined yet" : `Cohen's kappa is ${pair.kappa.toFixed(2)}`;
  const line = element("li", {}, isolated(personName(pair.first)), " and ", isolated(personName(pair.second)));
  line.append(` gave the same first answer for ${percent(pair.same)} of ${pair.uses} uses; ${kappa}. `);
  if (pair.disputed && [pair.first, pair.second].includes(annotator)) {
    line.append(link(`Show the ${pair.disputed} on which you differ`, () => chooseQueue("disputed", "")));
  }
  return line;
}

/** Show the figures. `chooseQueue(kind, name)` changes the queue, and `addSense(name)` proposes a new sense. */
export function showFigures(figures, senses, annotator, chooseQueue, addSense) {
  const named = (sense) => element("bdi", { className: `swatch ${colourOf(sense, senses)}` }, sense);
  const drawn = new Set(figures.shares.map((row) => row.sense));
  const legend = senses.filter((sense) => drawn.has(sense.name)).flatMap((sense) => [named(sense.name), " "]);
  fill(
    "shares",
    drawn.size
      ? [chartOf(figures.shares, senses), element("p", { className: "legend" }, ...legend)]
      : [element("p", {}, "They appear with the first random label.")],
  );
  fill(
    "advice",
    figures.advice.slice(0, MOST_ADVICE).map(({ text, kind, name }) => {
      const button = link(kind === "random" ? "Draw from it" : "Find more", () => chooseQueue(kind, name));
      return element("li", {}, element("b", {}, isolated(name)), `: ${text} `, button);
    }),
  );
  fill("recall", figures.recalls.length ? [recallTable(figures.recalls, named)] : []);
  fill(
    "agreement",
    figures.agreements.map((pair) => agreementLine(pair, annotator, chooseQueue)),
  );
  fill(
    "clusters",
    figures.clusters.map(({ name, size }) => {
      const show = link("Show", () => chooseQueue("cluster", name));
      const adopt = link("Make a sense", () => addSense(name.replace(/^\d+\. /, "")));
      return element("li", {}, isolated(name), ` (${size}) `, show, " · ", adopt);
    }),
  );
  byId("progress").textContent = figures.progress;
}
