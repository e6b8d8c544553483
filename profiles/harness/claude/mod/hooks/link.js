// Claude Code's end of the link. It carries events and orders, and decides nothing: the protocol
// is in runtime/link, and decode.go reads the raw events.
import { addressFile } from "./address.js";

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
			address ??= JSON.parse(await $.fs.read(addressFile));
			const body = JSON.stringify({ key: address?.key, pane, stream, ...fields });
			const reply = await $.http.fetch(`http://maestro${path}`, { method: "POST", socketPath: address?.socket, body });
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
	const result = await $.prompt.submit({ text, asUser: true, wait: !midTurn }).catch((error) => ({ drop: String(error) }));
	post($, { receipt: { attempt, dropped: result.drop } });
}

/** @type {import("claude-code").Register} */
export const register = (on) => {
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
	on("turn.start", async ($, e, next) => {
		if (e.agentId === undefined) {
			runningTurn = e.turnId;
			post($, { raw: { event: "turn.start", conversation: await $.session.id() } });
		}
		return next(e);
	});
	on("turn.step", async function* ($, e, next) {
		const result = yield* next(e);
		if (result.usage) post($, { raw: { event: "usage", usage: result.usage } });
		return result;
	});
};
