// Calls to the server, for the pages of `wordweave serve`. Uses dom.js.

const server = JSON.parse(dataLines[0]);

/** GET a path, or POST a file or an object to it. A refusal throws the server's own message. */
async function call(path, body) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const request = body && { method: "POST", ...(body instanceof Blob ? { body } : json) };
  const response = await fetch(new URL(path, location.origin + location.pathname), request).catch(() => {
    throw new Error("The server does not answer. Is wordweave serve still running?");
  });
  const answer = await response.json().catch(() => ({ detail: response.statusText }));
  if (!response.ok) throw Object.assign(new Error(answer.detail), { status: response.status });
  return answer;
}

function report(error) {
  $("error").textContent = error?.message ?? "";
  $("error").hidden = !error;
}

/** A listener whose failure is shown on the page. */
const reporting = (action) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  report(null);
  try {
    await action(event);
  } catch (error) {
    report(error);
  }
};

/** Like `call`, but an answer that a later call has overtaken never arrives. */
let latestCall = 0;
async function callLatest(path, body) {
  const mine = ++latestCall;
  const [outcome] = await Promise.allSettled([call(path, body)]);
  if (mine !== latestCall) return new Promise(() => {});
  if (outcome.status === "rejected") throw outcome.reason;
  return outcome.value;
}

/** Stretches of a text. The server's offsets count code points, where JavaScript's do not. */
function stretches(text, offsets) {
  const characters = Array.from(text);
  return offsets.map(([start, end]) => characters.slice(start, end).join(""));
}

/** Let a field run in the direction of what is typed into it. */
function followWriting(field) {
  const follow = () => filled(field, writing(field.value));
  field.addEventListener("input", follow);
  follow();
}
