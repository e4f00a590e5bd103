// Requests to the daemon. A failure has a message for people, and the daemon's code if it gave one.

const silent = "The daemon does not answer. Check that it is running, and that this page can reach it.";

// askText gives a reply as it came.
export async function askText(path, options = {}) {
  // Taken from the origin, since fetch refuses a URL that has kept the user and password of the address bar.
  const url = new URL(path, location.origin + location.pathname);
  let response, text;
  try {
    response = await fetch(url, options);
    text = await response.text();
  } catch {
    throw new Error(silent);
  }
  if (response.headers.get("Content-Type") !== "application/json") {
    throw new Error(`${silent} Something else, such as a proxy, gave status ${response.status}.`);
  }
  if (response.ok) return text;
  const problem = JSON.parse(text).error;
  throw Object.assign(new Error(), problem);
}

export const ask = async (path, options) => JSON.parse(await askText(path, options));

export const post = (body, signal) => ({
  method: "POST",
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(body),
  signal,
});

// latestOnly returns a function like ask, whose reply is null once a later request has been made through it.
export function latestOnly() {
  let running;
  return async (path, options) => {
    running?.abort();
    running = new AbortController();
    const { signal } = running;
    try {
      const reply = await ask(path, { ...options, signal });
      return signal.aborted ? null : reply;
    } catch (error) {
      if (signal.aborted) return null;
      throw error;
    }
  };
}
