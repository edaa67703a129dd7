// Has the server score a draft. Whatever stops that is put in words about the form.

export const ONLY_SAMPLES = "This server holds an answer against samples only, as recipe 1 does.";

// `field` names the form's field that needs the reader's attention, if one does.
export class Failure extends Error {
  constructor(heading, advice, field) {
    super(advice);
    Object.assign(this, { heading, field });
  }
}

export async function scoredRow(draft, token, signal) {
  checkDraft(draft);
  checkToken(token);
  const { question, response, samples, context } = draft;
  const row = { prompt: question, response, samples, ...(context.length > 0 && { context }) };
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const request = { method: "POST", headers, body: JSON.stringify(row), signal };
  const reply = await fetch("v1/score?layouts", request).catch(() => {
    // A browser does not say why. A busy server, too, hangs up on a large request.
    const advice = "It may have stopped, or be too busy or out of reach. Your text is still here.";
    throw new Failure("The server did not answer.", `${advice} Check again when it is back.`);
  });
  const body = await reply.json().catch(() => null);
  if (body?.samesay) return body;
  throw failureOf(reply, body?.error ?? {}, token);
}

function checkDraft({ response, samples, context }) {
  if (!response.trim()) throw new Failure("No answer.", "Paste the answer to check.", "response");
  if (samples.length + context.length > 0) return;
  const advice = "Paste at least one other answer to the same question, or a document as context.";
  throw new Failure("No samples.", advice);
}

// The server takes only tokens of printable ASCII, and a browser cannot send most of the rest.
function checkToken(token) {
  if (/^[!-~]*$/.test(token)) return;
  let found = "an unusual character";
  if (/\s/.test(token)) found = "a space";
  if (/[‘-‟]/.test(token)) found = "a curly quote";
  const advice = "Copy it again, with nothing round it: mail and word processors often alter one.";
  throw new Failure(`That token has ${found}, which no token has.`, advice, "token");
}

function failureOf(reply, { code, message }, token) {
  if (reply.status === 401) {
    const heading = token ? "That token was refused." : "This server needs a token.";
    return new Failure(heading, "Enter the one that it was started with, and check again.", "token");
  }
  if (reply.status === 413) {
    const advice = "Shorten it, or start the server with a higher --limit bytes=N.";
    return new Failure("That is more text than this server takes.", advice);
  }
  if (code === "queue-full") {
    const wait = reply.headers.get("Retry-After");
    return new Failure("The server is busy.", `Check again in ${wait} s.`);
  }
  if (code === "no-samples") return new Failure("No samples.", ONLY_SAMPLES);
  if (code === "deadline") {
    const advice = "Check again, or with less text. The server's --deadline sets how long it tries.";
    return new Failure("That took too long.", advice);
  }
  if (!message) {
    const advice = `The reply, with status ${reply.status}, was cut short or came from a proxy.`;
    return new Failure("The server gave no result.", `${advice} Check again when it is back.`);
  }
  return new Failure(code === "limit" ? "That is too large." : "Not scored.", inFormWords(message));
}

// The server names the fields of a row, and counts from 0.
function inFormWords(message) {
  const text = message
    .replace(/`samples\[(\d+)\]`/g, (_, index) => `sample ${Number(index) + 1}`)
    .replace(/`response`|the response/g, "the answer")
    .replace(/`(question|context)`/g, "the $1")
    .replace(/the row/g, "this text")
    .replace("raise it with", "shorten it, or start the server with");
  return `${text[0].toUpperCase()}${text.slice(1)}.`;
}
