// The page is drawn from streams alone, so a reload and a live reply take the same path.
const SESSION = "support";
const [log, problem, composer, text, stop] = ["log", "problem", "composer", "text", "stop"].map(
  (id) => document.getElementById(id),
);

function add(parent, tag, className, content = "") {
  const element = Object.assign(document.createElement(tag), { className, textContent: content });
  return parent.appendChild(element);
}

function complain(error) {
  problem.textContent = error?.message ?? "";
  problem.hidden = !error;
}

// Every try carries the same key, so a command whose answer was lost still happens once.
async function post(path, body = {}) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const headers = { "Content-Type": "application/json", "Idempotency-Key": key };
  complain(null);
  for (let tries = 0; tries < 5; tries++) {
    const request = { method: "POST", headers, body: JSON.stringify(body) };
    const response = await fetch(`/api${path}`, request).catch(() => null);
    if (response?.ok) return response.json();
    if (response?.status < 500) throw new Error((await response.json()).detail);
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
  throw new Error("The server cannot be reached. Reload to see whether it heard you.");
}

function askForApproval(runId, wait) {
  const card = add(log, "div", "approval");
  add(card, "strong", "", `Allow ${wait.data.tool}?`);
  add(card, "code", "", JSON.stringify(wait.data.arguments));
  const actions = add(card, "div", "actions");
  for (const [verb, label, style] of [["approve", "Approve", ""], ["deny", "Deny", "plain"]]) {
    add(actions, "button", style, label).onclick = () =>
      post(`/runs/${runId}/waits/${wait.id}/${verb}`).catch(complain);
  }
  return actions;
}

function close(actions, outcome) {
  actions?.replaceChildren();
  if (actions) add(actions, "span", "note", outcome[0].toUpperCase() + outcome.slice(1));
}

// EventSource connects again by itself, and its Last-Event-ID resumes with no gap and no repeat.
function follow(runId, done) {
  const source = new EventSource(`/api/runs/${runId}/stream`);
  const approvals = new Map();
  let reply = null;
  const finish = () => {
    source.close();
    stop.hidden = true;
    done();
  };
  const handlers = {
    "turn/start": ({ message }) =>
      add(log, "div", "user", message.parts.map((part) => part.text ?? "").join("")),
    "text/delta": (delta) => (reply ??= add(log, "div", "assistant")).append(delta.text),
    "text/reset": () => {
      reply?.remove();
      reply = null;
    },
    "assistant/message": ({ message }) => {
      reply?.classList.toggle("partial", message.partial);
      reply = null;
    },
    "wait/start": (wait) => {
      if (wait.kind === "approval") approvals.set(wait.id, askForApproval(runId, wait));
    },
    "wait/end": ({ id, outcome }) => {
      close(approvals.get(id), outcome);
      approvals.delete(id);
    },
    "run/held": () => add(log, "p", "note", "We are checking whether that went through."),
    "turn/end": ({ outcome, error }) => {
      approvals.forEach((actions) => close(actions, "not needed any more"));
      if (outcome !== "completed") add(log, "p", "note", error?.message ?? "Stopped");
      finish();
    },
  };
  for (const [type, handle] of Object.entries(handlers)) {
    source.addEventListener(type, (event) => {
      handle(JSON.parse(event.data).data);
      log.scrollTop = log.scrollHeight;
    });
  }
  source.onerror = () => {
    if (source.readyState !== EventSource.CLOSED) return;
    complain(new Error("The connection was lost. Reload to go on."));
    finish();
  };
  stop.hidden = false;
  stop.onclick = () => post(`/runs/${runId}/stop`).catch(complain);
}

async function showEarlierRuns() {
  const response = await fetch(`/api/runs?session=${SESSION}&limit=20`);
  if (!response.ok) throw new Error((await response.json()).detail);
  for (const run of (await response.json()).reverse()) {
    await new Promise((done) => follow(run.id, done));
  }
}

// A session executes its runs in order, and the page shows them in that order.
let shown = showEarlierRuns().catch(complain);

composer.onsubmit = async (event) => {
  event.preventDefault();
  const typed = text.value;
  text.value = "";
  try {
    const receipt = await post("/runs", { agent: "support", session: SESSION, text: typed });
    shown = shown.then(() => new Promise((done) => follow(receipt.run_id, done)));
  } catch (error) {
    text.value ||= typed;
    complain(error);
  }
};
