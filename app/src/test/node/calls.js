// Makes the same calls to each base URL given, and prints one JSON line of results for each.
import OpenAI from "openai";

// These differ between any two calls, even to the same server.
const VOLATILE = new Set(["id", "created", "timings", "prompt_tokens_details"]);

// llama.cpp's prompt cache changes how a prompt is batched, and with it a logprob's last digits.
const common = { model: "tiny", max_tokens: 24, cache_prompt: false };
const chat = { ...common, messages: [{ role: "user", content: "héllo \"world\" 世" }] };
const text = { ...common, prompt: "the red fish" };
const tools = [{ type: "function", function: { name: "look", parameters: { type: "object" } } }];

async function collect(call) {
  try {
    const result = await call;
    if (!result.controller) return result;
    const chunks = [];
    for await (const chunk of result) chunks.push(chunk);
    return chunks;
  } catch (error) {
    if (!error.status) throw error;
    return { status: error.status, error: error.error };
  }
}

for (const baseURL of process.argv.slice(2)) {
  const client = new OpenAI({ baseURL, apiKey: "unused", maxRetries: 0 });
  const results = { models: (await client.models.list()).data };
  for (const stream of [false, true]) {
    const chats = {
      greedy: { temperature: 0 },
      declining: { temperature: 0, logprobs: false },
      asking: { temperature: 0, logprobs: true, top_logprobs: 2 },
      sampled: { temperature: 1, seed: 7 },
      tools: { temperature: 0, tools, tool_choice: "none" },
      invalid: { temperature: 0, messages: "no list" },
    };
    for (const [name, settings] of Object.entries(chats)) {
      const call = client.chat.completions.create({ ...chat, ...settings, stream });
      results[`${name} chat, stream ${stream}`] = await collect(call);
    }
    const call = client.completions.create({ ...text, temperature: 0, stream });
    results[`greedy completion, stream ${stream}`] = await collect(call);
  }
  console.log(JSON.stringify(results, (key, value) => (VOLATILE.has(key) ? undefined : value)));
}
