// Turns keys and clicks into requests, and shows what the server answers. The page itself holds no label.

import { byId, element, isolated, setMessage } from "./elements.js";
import { showFigures } from "./figures.js";
import { post } from "./requests.js";
import { showSenses, showUse } from "./use.js";

// A random use that was skipped comes back after so many answers, since its period waits for it.
const SKIPPED_FOR = 10;
const PAUSE_BEFORE_FIGURES = 600;
const PAUSE_WHILE_PREPARING = 4000;

let start; // what stays the same: the words, the annotator, the notes and the commands
let state; // the use on show, the senses and the counts
let queue = { kind: "mixed", name: "" };
// The key of each skipped use, with the number of own answers at which it comes back.
const skipped = new Map();
let withContext = false;
let isBusy = false;
let figuresTimer;
let editedSense; // the sense in the dialog, if it is not a new one

function asking() {
  const waiting = [...skipped].filter(([, until]) => until > state.counts.own).map(([key]) => key);
  return { word: byId("word").value, ...queue, skipped: waiting, only_new: byId("only-new").checked };
}

/** Send a request, and move on only once the server has saved it. Return whether it did. */
async function send(path, body = {}, { errorId = "error", keepsUse = false } = {}) {
  // A key that is pressed meanwhile would label a use that nobody has seen.
  if (isBusy) return false;
  setBusy(true);
  try {
    const next = await post(path, { ...asking(), ...body });
    show(keepsUse ? { ...next, use: state.use } : next);
    setMessage("error", "");
    return true;
  } catch (error) {
    setMessage(errorId, error.message);
    if (error.isOutdated) await post("next", asking()).then(show, () => {});
    return false;
  } finally {
    setBusy(false);
  }
}

function setBusy(value) {
  isBusy = value;
  byId("work").ariaBusy = value;
  byId("word").disabled = value || start.words.length < 2;
}

function show(next) {
  state = next;
  const { answered, random, pool, total } = state.counts;
  const sampled = pool < total ? ` (sampled from ${total.toLocaleString("en")})` : "";
  byId("counts").replaceChildren(
    `${answered} of ${pool.toLocaleString("en")} uses${sampled} answered, ${random} at random · saved in `,
    isolated(start.file),
    ...(start.annotator ? [" by ", isolated(start.annotator)] : []),
  );
  showUse(state.use, withContext);
  showSenses(state.senses, new Map(state.counts.by_answer), (sense) => answer({ sense: sense.name }), editSense);
  showQueues();
  byId("undo").disabled = !state.undo;
  byId("undone").textContent = state.undo?.description ?? "";
  byId("only-new-label").hidden = !state.has_others;
  byId("missing").hidden = !state.missing;
  byId("missing-text").textContent =
    `Labels that were given here are no longer in the table: ${state.missing}. ` +
    "A spreadsheet may have saved an older copy.";
  askForFigures(PAUSE_BEFORE_FIGURES);
}

function showQueues() {
  const choices = [
    ["mixed", "", "a mix of random and helpful uses"],
    ["random", "", "random uses only"],
    ...state.periods.map((period) => ["random", period, `random uses of ${period}`]),
    ...state.senses.map(({ name }) => ["likely", name, `uses that are probably ${name}`]),
    ...state.senses.map(({ name }) => ["earliest", name, `the earliest uses of ${name}`]),
    ["unlike", "", "uses unlike any so far"],
    ...(state.has_others ? [["disputed", "", "uses on which we differ"]] : []),
    ...(queue.kind === "cluster" ? [["cluster", queue.name, `the cluster ${queue.name}`]] : []),
  ];
  // The sense that was sought may have been renamed or merged.
  if (!choices.some(([kind, name]) => kind === queue.kind && name === queue.name)) queue = { kind: "mixed", name: "" };
  byId("queue").replaceChildren(
    ...choices.map(([kind, name, text]) => element("option", { value: JSON.stringify([kind, name]) }, text)),
  );
  byId("queue").value = JSON.stringify([queue.kind, queue.name]);
}

/** Fetch the figures after a pause, so that they never hold up a person who labels quickly. */
function askForFigures(pause) {
  clearTimeout(figuresTimer);
  figuresTimer = setTimeout(async () => {
    const shown = state;
    const figures = await post("figures", asking()).catch((error) => {
      byId("progress").textContent = error.message;
    });
    if (!figures || shown !== state) return;
    showFigures(figures, state.senses, start.annotator, chooseQueue, (name) => editSense(undefined, name));
    if (figures.progress) askForFigures(PAUSE_WHILE_PREPARING);
  }, pause);
}

function answer(given) {
  const { use } = state;
  if (!use || isBusy) return;
  // A person may stand by an answer, and the dispute then stays.
  if (use.reason === "disputed") skipped.set(use.key, Infinity);
  send("answer", { use: use.key, replaces: use.own_answer, ...given });
}

function skip() {
  const { use } = state;
  if (!use || isBusy) return;
  skipped.set(use.key, ["random", "again"].includes(use.reason) ? state.counts.own + SKIPPED_FOR : Infinity);
  send("next");
}

function chooseQueue(kind, name) {
  queue = { kind, name };
  skipped.clear();
  send("next");
}

/** Open the dialog for a sense, or without one for a new sense. */
function editSense(sense, proposedName = "") {
  editedSense = sense;
  const others = state.senses.filter((other) => other.name !== sense?.name);
  byId("sense-title").textContent = sense ? "Edit a sense" : "New sense";
  byId("sense-name").value = sense?.name ?? proposedName;
  byId("sense-definition").value = sense?.definition ?? "";
  byId("merge-into").replaceChildren(...others.map(({ name }) => element("option", { value: name }, name)));
  byId("merging").hidden = !sense || !others.length;
  byId("remove").hidden = !sense || new Map(state.counts.by_answer).has(sense.name);
  setMessage("sense-error", "");
  byId("sense-dialog").showModal();
  byId("sense-name").select();
}

async function changeSense(path, body) {
  const options = { errorId: "sense-error", keepsUse: !editedSense };
  if (await send(path, body, options)) byId("sense-dialog").close();
}

function showSteps() {
  const otherWords = new Map(state.counts.by_answer).get("not_this_word");
  setMessage(
    "steps-caution",
    otherWords
      ? `You marked ${otherWords} uses as not this word. A model gives every use a sense, so if they are common, ` +
          "rely on the first command, or narrow the target's forms."
      : "",
  );
  byId("steps").replaceChildren(
    ...start.steps.flatMap(({ purpose, command }) => [element("p", {}, purpose), element("pre", {}, command)]),
  );
  byId("steps-dialog").showModal();
}

const BUTTON_OF_KEY = { n: "add", u: "unclear", x: "other-word", s: "skip", c: "context", z: "undo" };

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || document.querySelector("dialog[open]")) return;
  // The key's place serves where it types something else, as on a French, Greek or Hebrew keyboard.
  const typed = /^[a-z0-9]$/i.test(event.key) ? event.key : event.code.match(/^(?:Key|Digit)(.)$/)?.[1];
  if (!typed) return;
  const button = /\d/.test(typed)
    ? document.querySelectorAll("#senses .sense")[(Number(typed) + 9) % 10]
    : byId(BUTTON_OF_KEY[typed.toLowerCase()]);
  if (!button) return;
  event.preventDefault();
  button.click();
}

function listen() {
  document.addEventListener("keydown", onKey);
  byId("add").onclick = () => editSense();
  byId("unclear").onclick = () => answer({ status: "unclear" });
  byId("other-word").onclick = () => answer({ status: "not_this_word" });
  byId("skip").onclick = skip;
  byId("undo").onclick = () => send("undo", { change: state.undo.id });
  byId("context").onclick = () => {
    withContext = !withContext;
    showUse(state.use, withContext);
  };
  byId("restore").onclick = () => send("missing", { restore: true });
  byId("forget").onclick = () => send("missing", { restore: false });
  byId("only-new").onchange = () => send("next");
  // A list that kept the focus would take the letters that are meant as keys.
  byId("queue").onchange = ({ target }) => {
    target.blur();
    chooseQueue(...JSON.parse(target.value));
  };
  byId("word").onchange = ({ target }) => {
    target.blur();
    sessionStorage.setItem("word", target.value);
    chooseQueue("mixed", "");
  };

  byId("sense-form").onsubmit = (event) => {
    event.preventDefault();
    const shown = editedSense && [editedSense.name, editedSense.definition];
    changeSense("define", { shown, sense: byId("sense-name").value, definition: byId("sense-definition").value });
  };
  byId("merge").onclick = () => changeSense("merge", { sense: editedSense.name, into: byId("merge-into").value });
  byId("remove").onclick = () => changeSense("merge", { sense: editedSense.name });
  byId("show-steps").onclick = showSteps;
  byId("copy").onclick = () => navigator.clipboard.writeText(start.steps.map((step) => step.command).join(" &&\n"));
  for (const button of document.querySelectorAll(".close")) button.onclick = () => button.closest("dialog").close();
}

async function open() {
  // A restarted server's link differs only after the #, for which a browser loads nothing.
  window.addEventListener("hashchange", () => location.reload());
  try {
    start = await post("start");
  } catch (error) {
    setMessage("error", error.message);
    return;
  }
  byId("word").append(...start.words.map((word) => element("option", { value: word }, word)));
  const lastWord = sessionStorage.getItem("word");
  if (start.words.includes(lastWord)) byId("word").value = lastWord;
  setMessage("caution", start.caution);
  byId("notes").append(...start.notes.map((note) => element("p", {}, note)));
  if (await send("next")) listen();
}

open();
