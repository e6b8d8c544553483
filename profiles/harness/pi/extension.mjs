// pi's end of the link. pi loads it anew for each conversation. decode.go reads what it reports.
import { VERSION } from "@earendil-works/pi-coding-agent";
import { Link } from "../script/link.mjs";
import { readSeat, takeFirstPrompt } from "../script/seat.mjs";

/** @typedef {import("../script/link.mjs").Send} Send */
/** @typedef {import("@earendil-works/pi-coding-agent").ToolEnd} ToolEnd */

const retryPause = 250;
const reported = ["turn_start", "ui_prompt_start", "ui_prompt_end", "session_before_compact", "session_compact", "session_compact_failed"];

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function (pi) {
	const seat = readSeat();
	/** @type {Link} */
	let link;
	/** @type {import("@earendil-works/pi-coding-agent").ExtensionContext} */
	let context;

	// Texts wait here for a step's end. pi loses one that comes during a compaction, and Esc moves
	// its own queue into the person's editor.
	/** @type {Send[]} */
	let held = [];
	/** @type {Send[]} */
	let handedOver = [];
	/** @type {number | undefined} */
	let timer;

	let countedEntries = 0;
	let callsInStep = 0;
	/** @type {ToolEnd[]} */
	let endedCalls = [];

	/** @param {Send[]} sends */
	function handOver(sends) {
		held = held.filter((send) => !sends.includes(send));
		handedOver.push(...sends);
		// pi takes one message a step.
		if (sends.length > 0) pi.sendUserMessage(sends.map((send) => send.text).join("\n\n"), { deliverAs: "steer" });
	}

	const isLoggedIn = () => context.model !== undefined && context.modelRegistry.hasConfiguredAuth(context.model);

	function handOverWhenIdle() {
		clearTimeout(timer);
		if (held.length === 0) return;
		const loggedIn = isLoggedIn();
		if (loggedIn && context.isIdle()) return handOver(held);
		if (!loggedIn) link.report("failure", { status: 401 });
		timer = setTimeout(handOverWhenIdle, loggedIn ? retryPause : 8 * retryPause);
	}

	// The session's entries also have what compaction, cache warming and subagents have used.
	function count() {
		const entries = context.sessionManager.getEntries();
		for (const entry of entries.slice(countedEntries)) {
			const usage = entry.usage ?? entry.message?.usage;
			if (usage) link.report("usage", usage);
		}
		countedEntries = entries.length;
	}

	pi.on("session_start", (_, started) => {
		context = started;
		countedEntries = context.sessionManager.getEntries().length;
		const hello = { version: VERSION, conversation: context.sessionManager.getSessionId(), loggedOut: !isLoggedIn() };
		// A `pi -p` in the Hub room loads this too, and must not take the pane's link.
		link = new Link(context.mode === "tui" ? seat.link : "", hello, {
			send(send) {
				held.push(send);
				handOverWhenIdle();
			},
			interrupt: () => context.abort(),
		});
		held = takeFirstPrompt();
		timer = setTimeout(handOverWhenIdle, 0);
	});
	pi.on("session_shutdown", () => {
		held = [];
		count();
		return link.close();
	});

	// The flag for this would hide the person's APPEND_SYSTEM.md.
	pi.on("before_agent_start", ({ systemPromptOptions: options }) => {
		options.appendSystemPrompt = `${options.appendSystemPrompt}\n\n${seat.instructions}`.trim();
	});

	pi.on("message_end", ({ message: { role, content, errorMessage } }) => {
		if (role === "user") handedOver = link.acknowledge(handedOver, textOf(content));
		if (role === "assistant" && Array.isArray(content)) {
			callsInStep = content.filter((block) => block.type === "toolCall").length;
			endedCalls = [];
			// pi has a failure's HTTP status nowhere else.
			if (errorMessage) link.report("failure", { status: Number(/\b[45]\d\d\b/.exec(errorMessage)?.[0] ?? 0) });
		}
	});

	// pi makes no further request if all of a step's results say so.
	pi.on("tool_execution_end", async (call) => {
		if (call.parentToolCallId !== undefined) return;
		endedCalls.push(call);
		if (endedCalls.length !== callsInStep || !(await link.step()).endTurn || endedCalls.some(hasFailed)) return;
		for (const { result } of endedCalls) result.terminate = true;
	});

	pi.on("turn_end", ({ message }) => {
		count();
		if (message.stopReason === "toolUse" && !context.signal?.aborted) handOver(held.filter((send) => send.midTurn));
	});
	pi.on("agent_settled", ({ aborted }) => {
		count();
		link.report("agent_settled", { aborted });
		if (!aborted) return handOverWhenIdle();
		link.drop([...handedOver.splice(0), ...held.splice(0)]);
	});
	pi.on("tool_execution_start", count);
	pi.on("session_compact", count);
	for (const type of reported) pi.on(type, () => link?.report(type));
	pi.on("turn_start", () => link.stopIfPaused());
}

/** @param {import("@earendil-works/pi-coding-agent").Content} content */
function textOf(content) {
	return typeof content === "string" ? content : content.map((block) => block.text ?? "").join("\n");
}

/**
 * A later command can hide the exit status of one that Maestro has refused, but not its error.
 * @param {ToolEnd} call
 */
function hasFailed({ isError, result }) {
	return isError || /(^|\n)error: /.test(textOf(result.content));
}
