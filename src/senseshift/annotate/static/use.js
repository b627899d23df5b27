// Shows the use that is being asked about, and the senses to choose from.

import { byId, colourOf, element, isolated, personName } from "./elements.js";

const answerName = (answer) => (answer === "not_this_word" ? "not this word" : answer);

/** Return the words that say why a use is shown. */
function reasonFor(use) {
  switch (use.reason) {
    case "random":
      return ["Drawn at random"];
    case "likely":
      return ["Picked as the likeliest use of ", isolated(use.guess)];
    case "earliest":
      return ["Picked as the earliest probable use of ", isolated(use.guess)];
    case "unlike":
      return ["Picked as unlike any use so far"];
    case "cluster":
      return ["Picked from the cluster ", isolated(use.guess)];
    case "disputed":
      return [
        "You said ",
        isolated(answerName(use.own_answer)),
        ...use.other_answers.flatMap(([who, answer]) => [
          "; ",
          isolated(personName(who)),
          " said ",
          isolated(answerName(answer)),
        ]),
      ];
    default:
      return ["Undone, and shown again"];
  }
}

/** Show a use, with the sentences around it if `withContext`. Without a use, say that none is left. */
export function showUse(use, withContext) {
  byId("use").dataset.key = use?.key ?? "";
  byId("use").dataset.reason = use?.reason ?? "";
  byId("context").setAttribute("aria-pressed", withContext);
  if (!use) {
    byId("reason").replaceChildren();
    byId("text").replaceChildren("No use is left in this queue.");
    byId("source").replaceChildren();
    return;
  }
  const around = (text) => element("span", { className: "around", hidden: !withContext }, text);
  const target = element("mark", {}, use.target);
  byId("reason").replaceChildren(...reasonFor(use));
  byId("text").replaceChildren(around(`${use.before} `), use.left, target, use.right, around(` ${use.after}`));
  // In a long passage, the word itself must be in sight.
  byId("text").scrollTop = target.offsetTop - byId("text").clientHeight / 2;

  const source = [use.citation, use.period].filter(Boolean).flatMap((part) => [" · ", isolated(part)]);
  if (withContext && !use.before && !use.after) source.push(" · ", "the data has no more context");
  byId("source").replaceChildren(...source.slice(1));
}

/** List the senses, each with its key, its count, and a button to edit it. */
export function showSenses(senses, counts, choose, edit) {
  const rows = senses.map((sense, number) =>
    element(
      "li",
      { className: colourOf(sense.name, senses) },
      element(
        "button",
        { className: "sense", onclick: () => choose(sense) },
        element("kbd", {}, number < 10 ? `${(number + 1) % 10}` : "·"),
        element(
          "span",
          { className: "wording" },
          element("bdi", { className: "name" }, sense.name),
          " ",
          element("bdi", { className: "note" }, sense.definition),
        ),
        element("span", { className: "count", title: "Labelled uses" }, `${counts.get(sense.name) ?? 0}`),
      ),
      element("button", { className: "edit", ariaLabel: `Edit ${sense.name}`, onclick: () => edit(sense) }, "Edit"),
    ),
  );
  const invitation = element("li", { className: "note" }, "There is no sense yet. Press n to name the first one.");
  byId("senses").replaceChildren(...(rows.length ? rows : [invitation]));
}
