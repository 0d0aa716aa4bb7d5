// The page is drawn from the server's history, so a reload, a second tab and a lost connection all
// take one path. The stream adds only the text that is being written.
const TURNS = 20;
const OFFLINE = "The server cannot be reached. Trying again…";
const $ = (id) => document.getElementById(id);
const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

const id = decodeURIComponent(location.hash.slice(1)) || newId();
history.replaceState(null, "", `#${encodeURIComponent(id)}`);
onhashchange = () => location.reload();
const chat = `/api/chat/${encodeURIComponent(id)}`;

let messages = [];
let unsent = JSON.parse(sessionStorage.getItem(id) ?? "[]");
let live = null; // The answer being streamed: its id, its steps so far, and the last one's text.
let posting = Promise.resolve();
const responded = new Map();

// Every request is safe to repeat, so each is tried until the server answers.
async function ask(url, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  for (; ; await pause(1)) {
    try {
      const signal = AbortSignal.timeout(15000);
      const response = await fetch(url, { signal, ...(body && { ...post, body: JSON.stringify(body) }) });
      if (response.status < 500) {
        if ($("problem").textContent === OFFLINE) $("problem").textContent = "";
        if (response.ok) return body ? (response.body.cancel(), true) : await response.json();
        $("problem").textContent = (await response.json().catch(() => 0)).detail ?? "That was refused.";
        return null;
      }
    } catch {}
    $("problem").textContent = OFFLINE;
  }
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// Only what has changed is replaced, so that a click or a selection is not lost.
function fill(parent, children) {
  children.forEach((child, at) => {
    const old = parent.children[at];
    if (!child.isEqualNode(old ?? null)) old ? old.replaceWith(child) : parent.append(child);
  });
  while (parent.children.length > children.length) parent.lastChild.remove();
}

function toolCard(message, part) {
  const { state, approval } = part;
  const outcome = {
    "output-available": `Done: ${typeof part.output === "string" ? part.output : JSON.stringify(part.output)}`,
    "output-error": part.errorText,
    "output-denied": "Denied. It was not done.",
    "approval-requested": responded.get(approval?.id),
    "input-available": ended(message) ? "Not done." : "Under way…",
  }[state];
  const buttons = [["Approve", true], ["Deny", false]].map(([label, approved]) => {
    const button = element("button", approved ? "" : "plain", label);
    button.value = approval?.id;
    button.onclick = () => respond(message, approval.id, approved);
    return button;
  });
  const call = element("code", "", `${part.type.slice("tool-".length)} ${JSON.stringify(part.input)}`);
  return element("div", "tool", call, outcome ? element("p", "note", outcome) : element("div", "actions", ...buttons));
}

function bubbles(message) {
  const shown = message.parts.flatMap((part) => {
    if (part.type === "text") return element("div", message.role, part.text);
    return part.type.startsWith("tool-") ? toolCard(message, part) : [];
  });
  const steps = message.parts.filter((part) => part.type === "step-start").length;
  if (live?.id === message.id && live.steps > steps && live.text && !ended(message)) {
    shown.push(element("div", "assistant", live.text));
  }
  const status = message.parts.find((part) => part.type === "data-status")?.data.message;
  return status ? [...shown, element("p", "note", status)] : shown;
}

const ended = (message) => !["running", "waiting", "held"].includes(message.metadata?.state);

function draw() {
  const scroller = $("scroller");
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
  unsent = unsent.filter((it) => !messages.some((known) => known.id === it.id));
  sessionStorage.setItem(id, JSON.stringify(unsent));
  const sending = unsent.map((it) => element("div", "user unsent", it.parts[0].text));
  fill($("log"), [...messages.flatMap(bubbles), ...sending]);
  $("stop").disabled = messages.every(ended);
  if (atEnd) scroller.scrollTop = scroller.scrollHeight;
}

let [asked, answered] = [0, 0];
async function refresh() {
  const turn = ++asked;
  const page = await ask(`${chat}/messages?whole=true&turns=${TURNS}`);
  if (!page || turn < answered) return;
  answered = turn;
  const overlap = messages.findIndex((it) => it.id === page[0]?.id);
  if (overlap < 0) $("earlier").hidden = page.length < 2 * TURNS;
  messages = [...messages.slice(0, Math.max(overlap, 0)), ...page];
  // A browser has six connections to a host, so a tab that is out of sight streams nothing.
  if (!live && !document.hidden && messages.some((it) => it.metadata?.state === "running")) follow();
  draw();
}

function follow() {
  const source = new EventSource(`${chat}/stream`);
  live = { steps: 0, text: "" };
  source.onerror = async () => { // It also says that the stream has ended.
    source.close();
    await refresh();
    live = null;
  };
  source.onmessage = ({ data }) => {
    const chunk = data === "[DONE]" ? {} : JSON.parse(data);
    if (chunk.type === "start") live.id = chunk.messageId;
    if (chunk.type === "start-step") live.steps++;
    if (chunk.type === "start-step" || chunk.type === "reset-step") live.text = "";
    if (chunk.type === "text-delta") live.text += chunk.delta;
    /^(tool|data)-/.test(chunk.type) ? refresh() : draw();
    if (document.hidden) source.onerror();
  };
}

// One at a time, so that messages keep their order. A message's id makes sending it again safe.
function send(message) {
  posting = posting.then(async () => {
    if (!(await ask("/api/chat", { id, messages: [message] }))) {
      unsent = unsent.filter((it) => it !== message);
      $("text").value = `${message.parts[0].text} ${$("text").value}`.trim();
    }
    await refresh();
  });
}

async function respond(message, approvalId, approved) {
  responded.set(approvalId, approved ? "Approved." : "Denied.");
  draw();
  const parts = [{ type: "tool", state: "approval-responded", approval: { id: approvalId, approved } }];
  if (!(await ask("/api/chat", { id, messages: [{ ...message, parts }] }))) responded.delete(approvalId);
  await refresh();
}

$("composer").onsubmit = (event) => {
  event.preventDefault();
  const text = $("text").value.trim();
  if (!text) return;
  $("text").value = $("problem").textContent = "";
  unsent.push({ id: newId(), role: "user", parts: [{ type: "text", text }] });
  send(unsent.at(-1));
  draw();
};
$("stop").onclick = async () => {
  const answer = messages.find((it) => !ended(it));
  if (answer) await ask(`${chat}/stop`, { messageId: answer.id }).then(refresh);
};
$("earlier").onclick = async () => {
  const first = messages[0].id;
  const page = await ask(`${chat}/messages?turns=${TURNS}&before=${encodeURIComponent(first)}`);
  if (!page || first !== messages[0].id) return;
  $("earlier").hidden = page.length < 2 * TURNS;
  messages = [...page, ...messages];
  draw();
};

unsent.forEach(send);
for (; ; await pause(2)) {
  await refresh();
  const chats = ((await ask("/api/chat")) ?? []).map((it) => {
    const link = element("a", it.session === id ? "current" : "", it.title);
    return Object.assign(link, { href: `#${encodeURIComponent(it.session)}` });
  });
  fill($("chats"), chats);
}
