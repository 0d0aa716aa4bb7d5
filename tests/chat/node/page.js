// A page without React: the SDK's own chat and transport. Each line of input is an expression to
// evaluate, and each line of output is its value with the chat's state.
import { createInterface } from "node:readline";

const [sdk, api] = process.argv.slice(2);
const ai = await import(sdk);
class Chat extends ai.AbstractChat {}

let chat, posts;
const headers = { User: "alice" };

function open(id, messages = [], auto = ai.lastAssistantMessageIsCompleteWithApprovalResponses) {
  chat?.stop();
  posts = 0;
  const state = {
    status: "ready",
    error: undefined,
    messages,
    snapshot: (value) => structuredClone(value),
    pushMessage: (message) => (state.messages = [...state.messages, structuredClone(message)]),
    popMessage: () => (state.messages = state.messages.slice(0, -1)),
    replaceMessage: (at, message) =>
      (state.messages = state.messages.map((old, n) => (n === at ? structuredClone(message) : old))),
  };
  const counted = (url, options) => ((posts += options.method === "POST"), fetch(url, options));
  const transport = new ai.DefaultChatTransport({ api, headers, fetch: counted });
  chat = new Chat({ id, state, transport, sendAutomaticallyWhen: auto });
}

async function reload() {
  const response = await fetch(`${api}/${encodeURIComponent(chat.id)}/messages`, { headers });
  const messages = await response.json();
  await ai.validateUIMessages({ messages: messages.filter((it) => it.parts.length) });
  open(chat.id, messages);
}

for await (const line of createInterface({ input: process.stdin })) {
  await eval(JSON.parse(line));
  const { status, messages, error } = chat;
  console.log(JSON.stringify({ status, messages, posts, error: error?.message ?? null }));
}
process.exit();
