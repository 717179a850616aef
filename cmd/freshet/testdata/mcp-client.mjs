// @ts-check
// Lists and calls tools with the official TypeScript SDK. It reads a Job from standard input, and prints a Result.

/** @typedef {{name: string, arguments: Record<string, unknown>}} Call */
/** @typedef {{modules: string, command?: string[], url?: string, token?: string, calls: Call[]}} Job */
/** @typedef {{tools: string[], answers: {text: string, failed: boolean}[]}} Result */

import { createRequire } from "node:module";
import { json } from "node:stream/consumers";

const job = /** @type {Job} */ (await json(process.stdin));
const require = createRequire(job.modules + "/");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

const client = new Client({ name: "test", version: "1" });
await client.connect(job.command
  ? new StdioClientTransport({ command: job.command[0], args: job.command.slice(1), env: process.env })
  : new StreamableHTTPClientTransport(new URL(job.url ?? ""), { requestInit: { headers: { Authorization: `Bearer ${job.token}` } } }));

/** @type {Result} */
const result = { tools: (await client.listTools()).tools.map((/** @type {{name: string}} */ tool) => tool.name), answers: [] };
for (const call of job.calls) {
  try {
    const answer = await client.callTool(call);
    result.answers.push({ text: answer.content[0].text, failed: Boolean(answer.isError) });
  } catch (error) {
    result.answers.push({ text: String(error), failed: true });
  }
}
await client.close();
console.log(JSON.stringify(result));
