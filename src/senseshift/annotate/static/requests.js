// Talks to the server, which answers only requests that carry the secret at the end of the link.

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    // The labels had changed since the page showed them.
    this.isOutdated = status === 409;
  }
}

/** Send a request, and return the server's answer or throw a Refusal. */
export async function post(path, body = {}) {
  let response;
  try {
    response = await fetch(`api/${path}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Token": location.hash.slice(1) },
      body: JSON.stringify(body),
    });
  } catch {
    throw new Refusal("The server does not answer. Repeat the command, and open its new link. Earlier labels are safe.");
  }
  if (response.ok) return response.json();
  const answer = await response.json().catch(() => ({}));
  throw new Refusal(answer.error ?? `The server failed with status ${response.status}. See the terminal.`, response.status);
}
