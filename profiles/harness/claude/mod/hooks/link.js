// Claude Code's end of the link. It carries events and orders, and decides nothing: the protocol
// is in runtime/link, and decode.go reads the raw events.
import { addressFile, lean } from "./address.js";
import { deferTools } from "./lean.js";

/** @typedef {import("claude-code").EngineInterface} Engine */
/** @typedef {{attempt: string, text: string, midTurn?: boolean}} Send */
/** @typedef {{number: number, send?: Send, interrupt?: boolean}} Order */

const retryPause = 250;
const longestPause = 2000;
const batchSize = 100;

const stream = crypto.randomUUID();
/** @type {string | undefined} */
let pane;
/** @type {{socket: string, key: string} | undefined} */
let address;
let linked = false;
/** @type {object[]} */
const outbox = [];
let posted = 0;
let fetched = 0;
/** @type {string | undefined} */
let runningTurn;
// Whether the conversation has gained a failure or a new word since the model's last reply.
let needsModel = false;
// Whether Maestro has sent a text since the last step, which it does in no paused team.
let justSent = false;

/**
 * @param {Engine} $
 * @param {string} path
 * @param {object} fields
 */
async function fetchOnce($, path, fields) {
	address ??= JSON.parse(await $.fs.read(addressFile));
	const body = JSON.stringify({ key: address?.key, pane, stream, ...fields });
	return $.http.fetch(`http://maestro${path}`, { method: "POST", socketPath: address?.socket, body });
}

/**
 * Sends a request until the plugin process takes it, or refuses it for good.
 * @param {Engine} $
 * @param {string} path
 * @param {object} fields
 * @returns {Promise<{orders?: Order[]} | undefined>}
 */
async function request($, path, fields) {
	for (let pause = retryPause; ; pause = Math.min(2 * pause, longestPause)) {
		try {
			const reply = await fetchOnce($, path, fields);
			if (reply.status === 200) return JSON.parse(reply.text);
			if (reply.status === 400 || reply.status === 413) return undefined;
		} catch {
			// The plugin process may be restarting.
		}
		await new Promise((resolve) => $.clock.after(pause, () => resolve(undefined)));
	}
}

/**
 * @param {Engine} $
 * @param {object} event
 */
function post($, event) {
	if (!linked) return;
	outbox.push(event);
	if (outbox.length === 1) void flush($);
}

/** @param {Engine} $ */
async function flush($) {
	while (outbox.length > 0) {
		const events = outbox.slice(0, batchSize);
		await request($, "/events", { first: posted, events });
		if (posted === 0) void poll($);
		posted += events.length;
		outbox.splice(0, events.length);
	}
}

/** @param {Engine} $ */
async function poll($) {
	const reply = await request($, "/orders", { after: fetched });
	for (const order of reply?.orders ?? []) {
		fetched = order.number;
		if (order.send) void send($, order.send);
		if (order.interrupt && runningTurn) $.turn.abort({ turnId: runningTurn }).catch(() => {});
	}
	if (reply) $.clock.after(0, () => void poll($));
}

/**
 * @param {Engine} $
 * @param {Send} order
 */
async function send($, { attempt, text, midTurn }) {
	justSent = true;
	const result = await $.prompt.submit({ text, asUser: true, wait: !midTurn }).catch((error) => ({ drop: String(error) }));
	if (result.drop) justSent = false;
	post($, { receipt: { attempt, dropped: result.drop } });
}

/**
 * Asks whether the seat's last operation has asked to end the turn, or its team is paused.
 * @param {Engine} $
 * @returns {Promise<{endTurn?: boolean, paused?: boolean}>}
 */
async function nextStep($) {
	try {
		return linked ? JSON.parse((await fetchOnce($, "/step", {})).text) : {};
	} catch {
		return {};
	}
}

/** @param {import("claude-code").Row} row */
function asksForReply({ door, message }) {
	if (door === "tool-result") return message.content.some(hasFailed);
	if (door === "attachment") return message.name === "queued_command";
	return door !== "response" && door !== "queue" && message.role === "user";
}

/**
 * A later command can hide the exit status of one that Maestro has refused, but not its error.
 * @param {import("claude-code").Block} result
 */
function hasFailed(result) {
	return result.is_error === true || /(^|\n)error: /.test(String(result.content));
}

/** @type {import("claude-code").Register} */
export const register = (on) => {
	if (lean) deferTools(on);
	on("session.start", async ($, e, next) => {
		// A `claude -p` in the Hub room loads this too, and must not take the pane's link.
		linked = e.isInteractive;
		pane = await $.env.get("HERDR_PANE_ID");
		const { version } = await $.session.version();
		post($, { hello: { version } });
		post($, { conversation: await $.session.id() });
		post($, { raw: { event: "session.start" } });
		return next(e);
	});
	on("session.end", ($, e, next) => {
		post($, { raw: { event: "session.end" } });
		return next(e);
	});
	on("session.state", ($, e, next) => {
		post($, { raw: { event: "session.state", status: e.status } });
		return next(e);
	});
	on("session.stop", ($, e, next) => {
		post($, { raw: { event: "session.stop", isTurnRunning: e.isTurnRunning } });
		return next(e);
	});
	on("session.measure", ($, e, next) => {
		if (e.changed.includes("rateLimits")) post($, { raw: { event: "session.measure", rateLimits: e.rateLimits } });
		return next(e);
	});
	on("session.compact", async ($, e, next) => {
		const result = await next(e);
		if ("usage" in result) post($, { raw: { event: "usage", usage: result.usage } });
		return result;
	});
	on("turn.start", ($, e, next) => {
		if (e.agentId === undefined) {
			runningTurn = e.turnId;
			post($, { raw: { event: "turn.start" } });
			// Whatever a hook awaits delays the model's request.
			void $.session.id().then((conversation) => post($, { conversation }));
		}
		return next(e);
	});
	on("turn.complete", ($, e, next) => {
		if (e.agentId === undefined) post($, { raw: { event: "turn.complete", reason: e.reason } });
		return next(e);
	});
	on("session.append", (_, e, next) => {
		if (e.agentId === undefined && asksForReply(e)) needsModel = true;
		return next(e);
	});
	on("turn.step", async function* ($, e, next) {
		// A wake's first step cannot be ended, so it does not wait for the answer.
		const isWake = justSent && e.index === 0;
		justSent = false;
		const asked = nextStep($);
		const step = isWake ? {} : await asked;
		const endsTurn = step.endTurn && !needsModel && e.index > 0 && e.agentId === undefined;
		if (e.agentId === undefined) needsModel = false;
		if (endsTurn || step.paused) {
			// A reply in the model's place ends the turn as any other does, so Stop hooks run.
			const answer = step.paused ? "The team is paused." : "Waiting for a notice.";
			yield { kind: "text", index: 0, text: answer };
			yield { kind: "stop", stopReason: "end_turn", usage: null };
			return { turnId: e.turnId, index: e.index, answer, toolUses: [], stopReason: "end_turn", usage: null };
		}
		const result = yield* next(e);
		if (result.usage) post($, { raw: { event: "usage", usage: result.usage } });
		return result;
	});
};
