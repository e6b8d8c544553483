// Copilot's end of the link. It is a child process, started anew for each conversation.
// decode.go reads what it reports.
import process from "node:process";
import { joinSession } from "@github/copilot-sdk/extension";
import { Link, sleep } from "../../../script/link.mjs";
import { readSeat, takeFirstPrompt } from "../../../script/seat.mjs";

/** @typedef {import("../../../script/link.mjs").Send} Send */

// A subagent's turns are not the seat's, but its dialogs and tokens are.
const ofTurns = /^(assistant\.(turn_start|idle)|session\.(idle|error|compaction_start)|model\.call_failure)$/;
const ofTokens = /^(assistant\.usage|session\.compaction_complete)$/;
const dialogs = ["permission", "user_input", "elicitation", "exit_plan_mode", "auto_mode_switch", "session_limits_exhausted"];

const seat = readSeat();
const session = await joinSession(seat.instructions === "" ? {} : { systemMessage: { mode: "append", content: seat.instructions } });

let running = false;
// Texts wait here for the turn's end. One that entered a turn would send its command to the background.
/** @type {Send[]} */
const held = takeFirstPrompt();
/** @type {Send[]} */
let handedOver = [];

/** @type {string | undefined} what the model is to be told once a refusal has ended its turn */
let refusal;

// For a moment after /clear, this process still serves the conversation that has been left.
async function isOnShow() {
	const shown = await session.connection.sendRequest("session.getForeground", {}).catch(() => undefined);
	return (shown?.sessionId ?? session.sessionId) === session.sessionId;
}

async function handOver() {
	if (held.length === 0) return;
	if (!(await isOnShow())) return link.drop(held.splice(0));
	if (running || held.length === 0) return;
	const sends = held.splice(0);
	handedOver.push(...sends);
	try {
		await session.send({ prompt: sends.map((send) => send.text).join("\n\n"), mode: "enqueue" });
	} catch (error) {
		for (const send of sends) link.receipt(send, String(error));
	}
}

const hello = { version: process.env.COPILOT_CLI_BINARY_VERSION ?? "", conversation: session.sessionId };
const link = new Link(seat.link, hello, {
	send(send) {
		held.push(send);
		void handOver();
	},
	interrupt: () => session.abort(),
	answer({ allow, message }) {
		if (allow || !running) return;
		refusal = message ?? "";
		link.report("link.interrupted");
		return session.abort();
	},
});

session.on(({ type, agentId, data }) => {
	if (ofTokens.test(type)) link.report(type, { ...data, summaryContent: undefined });
	if (agentId !== undefined) return;
	if (ofTurns.test(type)) link.report(type, { aborted: data.aborted, statusCode: data.statusCode, errorType: data.errorType });
	if (type === "assistant.turn_start") {
		running = true;
		void link.stopIfPaused();
	}
	if (type === "user.message") handedOver = link.acknowledge(handedOver, data.content ?? "");
	if (type === "assistant.idle") {
		running = false;
		if (refusal) held.unshift({ attempt: "", text: refusal });
		else if (data.aborted) link.drop([...handedOver.splice(0), ...held.splice(0)]);
		refusal = undefined;
		void handOver();
	}
});

// Only the session's log tells an extension of dialogs.
/** @param {string} cursor */
async function watchDialogs(cursor) {
	const types = dialogs.flatMap((dialog) => [`${dialog}.requested`, `${dialog}.completed`]);
	for (;;) {
		const page = await session.rpc.eventLog.read({ cursor, types, waitMs: 25_000 }).catch(() => undefined);
		if (page === undefined) await sleep(1000);
		cursor = page?.cursor ?? cursor;
		for (const { type, data } of page?.events ?? []) {
			const { requestId, permissionRequest, resolvedByHook } = data;
			if (!resolvedByHook) link.report(type.replace(/^\w+/, "dialog"), { requestId, permissionRequest });
		}
	}
}

void watchDialogs((await session.rpc.eventLog.tail()).cursor);
void handOver();
