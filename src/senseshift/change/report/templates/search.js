// The search box of a change run's page. `search.py` says what its data holds.
// A reader's text and a corpus's words enter the page only as text nodes, never as HTML.
(() => {
  "use strict";

  const MOST_ANSWERS = 6;
  const MOST_SUGGESTIONS = 12;
  // The number of the verdict "changed", which comes first among the meanings.
  const CHANGED = 0;
  const box = document.getElementById("query");
  const answers = document.getElementById("answers");
  let known = null;

  /** Return a word in lower case, without accents, and with plain apostrophes, hyphens and letters. */
  function fold(word) {
    // Going through upper case makes ß into ss, and the two small sigmas into one.
    return word
      .normalize("NFKD")
      .toUpperCase()
      .replace(/[\u0300-\u036f]/g, "")
      .replace(/[’ʼ‘`]/g, "'")
      .replace(/[‐‑]/g, "-")
      .replace(/Œ/g, "OE")
      .replace(/Æ/g, "AE");
  }

  /** Read the data. That waits for the first search, so that the page opens at once. */
  function load() {
    const data = JSON.parse(document.getElementById("vocabulary").textContent);
    for (const name of ["remarks", "countedAs", "asTyped", "anchors"]) {
      data[name] = new Map(data[name]);
    }
    // Each entry is a spelling that can be searched for, and the row of the word that it is counted as.
    const rows = new Map(data.words.map((word, row) => [word, row]));
    const spellings = [...rows];
    for (const [form, word] of data.countedAs) {
      if (rows.has(word)) {
        spellings.push([form, rows.get(word)]);
      }
    }
    data.entries = spellings.map(([spelling, row]) => ({ spelling, row, folded: fold(spelling) }));
    return data;
  }

  /** Return a new element with a class, which holds some text and other elements. */
  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children);
    return made;
  }

  /** Return a text as one argument of a POSIX shell. */
  function forShell(text) {
    return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
  }

  /** Return a text as one value of a setting. Quotes keep its signs from meaning anything. */
  function forHydra(text) {
    if (/^[\p{L}\p{M}][\p{L}\p{M}\p{N}_/.-]*$|^\/[\p{L}\p{M}\p{N}_/.-]+$/u.test(text)) {
      return text;
    }
    // A backslash counts only before ${, before a quote or at the end, and must be doubled there.
    const escaped = text.replace(/(\\*)\$\{/g, "$1$1\\${").replace(/(\\*)("|$)/g, (_, slashes, quote) => {
      return slashes + slashes + (quote ? '\\"' : "");
    });
    return `"${escaped}"`;
  }

  /** Return the paragraphs that give the command for a word's evidence. */
  function commandFor(word, sentence) {
    if (!known.command) {
      return [];
    }
    const targets = [...new Set([word, ...known.keptTargets])].map(forHydra);
    const command = `${known.command} ${forShell(`dataset.targets=[${targets.join(",")}]`)}`;
    return [element("p", "note", sentence), element("pre", "command", command)];
  }

  /** Return a sentence with the uses of the word in a row. */
  function usesOf(row) {
    const first = known.first[row];
    const uses = `${first.toLocaleString("en")} ${first === 1 ? "use" : "uses"}`;
    const last = known.last[row].toLocaleString("en");
    const year = known.splitYears[row];
    if (year === undefined || year === null) {
      return `It has ${uses} ${known.ends[0]}, and ${last} ${known.ends[1]}.`;
    }
    return `It has ${uses} before ${year < 0 ? `${-year} BCE` : year}, and ${last} from then on.`;
  }

  /** Return what the run says about the word of an entry, with its evidence if the page has that. */
  function answerFor({ spelling, row }) {
    const word = known.words[row];
    const [label, meaning] = known.meanings[known.verdicts[row]];
    const sentences = [meaning];
    if (known.first.length) {
      sentences.push(usesOf(row));
    }
    if (known.splitYears.length && known.verdicts[row] !== CHANGED) {
      sentences.push("That year only parts the counts, and is no date of change.");
    }
    if (known.remarks.has(word)) {
      sentences.push(known.remarks.get(word));
    }
    const heading = element("p", "found", element("bdi", "word", word), ": ", element("b", "", label));
    if (spelling !== word) {
      heading.append(element("span", "note", " (", element("bdi", "", spelling), " is counted as this word)"));
    }
    const answer = element("div", "answer", heading, element("p", "", sentences.join(" ")));
    if (known.anchors.has(word)) {
      const card = document.getElementById(known.anchors.get(word));
      answer.append(element("div", "card", card.querySelector(".evidence").cloneNode(true)));
    } else {
      answer.append(...commandFor(known.asTyped.get(word) ?? word, "This command makes a page with its evidence:"));
    }
    return answer;
  }

  /** Return a line of buttons, each of which searches for a word. */
  function suggestions(entries) {
    const line = element("p", "suggestions note", "See also:");
    for (const { spelling } of entries) {
      const button = element("button", "", element("bdi", "", spelling));
      button.addEventListener("click", () => {
        box.value = spelling;
        search();
      });
      line.append(" ", button);
    }
    return line;
  }

  /** Answer for what stands in the box. */
  function search() {
    const query = box.value.normalize("NFC").trim().replace(/\s+/g, " ");
    answers.replaceChildren();
    if (!query) {
      return;
    }
    known ??= load();
    const folded = fold(query);
    const beginning = known.entries.filter((entry) => entry.folded.startsWith(folded));
    const alike = beginning.filter((entry) => entry.folded === folded);
    // The word as it was typed comes first. The others stay in order of frequency.
    alike.sort((one, other) => (other.spelling === query) - (one.spelling === query));
    const answered = alike.filter((entry, at) => alike.findIndex(({ row }) => row === entry.row) === at);
    const shown = answered.slice(0, MOST_ANSWERS);
    const others = [...answered.slice(MOST_ANSWERS), ...beginning.filter((entry) => entry.folded !== folded)];
    if (!shown.length && /[ |*]/.test(query)) {
      const sentence = "The page knows single words. This command takes it as a phrase, or as a list of forms:";
      answers.append(element("div", "answer", ...commandFor(query, sentence)));
    } else if (!shown.length) {
      answers.append(element("p", "answer", element("bdi", "word", query), ` ${known.absent}.`));
    }
    if (others.length) {
      answers.append(suggestions(others.slice(0, MOST_SUGGESTIONS)));
    }
    answers.append(...shown.map(answerFor));
  }

  /** Follow a link within the page. In a sandboxed frame, as in MLflow, the browser does not. */
  function follow(event) {
    const link = event.target.closest("a[href^='#']");
    if (link) {
      event.preventDefault();
      const target = document.getElementById(link.getAttribute("href").slice(1));
      target.classList.remove("closed");
      target.scrollIntoView();
    }
  }

  /** Put the path of the page's own folder into the commands that name a file of the run. */
  function nameFolder() {
    const folder = decodeURIComponent(location.pathname).replace(/[^/]*$/, "");
    for (const argument of document.querySelectorAll("[data-file]")) {
      argument.textContent = forShell(`${argument.dataset.key}=${forHydra(folder + argument.dataset.file)}`);
    }
    document.querySelectorAll(".folder").forEach((note) => note.remove());
  }

  document.getElementById("search").hidden = false;
  box.addEventListener("input", search);
  if (window.self !== window.top) {
    document.addEventListener("click", follow);
  }
  if (location.protocol === "file:") {
    nameFolder();
  }
  // A browser may restore what was typed before.
  search();
})();
