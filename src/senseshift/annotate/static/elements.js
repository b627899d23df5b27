// Builds the page's elements. Text only ever goes in as text, so that nothing in a corpus can become markup.

export const byId = (id) => document.getElementById(id);

/** Return a new element with these properties and children. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Return a user's text, kept apart so that its direction cannot reorder the words around it. */
export const isolated = (text) => element("bdi", {}, text);

/** Put a message into an element, and hide the element while there is none. */
export function setMessage(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}

/** Return the class that colours a sense, given the list of all senses. */
export const colourOf = (name, senses) => `colour-${Math.max(senses.findIndex((one) => one.name === name), 0) % 10}`;

export const percent = (share) => `${Math.round(100 * share)}%`;

export const personName = (annotator) => annotator || "(no name)";
