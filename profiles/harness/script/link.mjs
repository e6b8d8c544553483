// The harness's end of a link, for a script that runs on Node or Bun. It carries events and
// orders, and decides nothing. The protocol is in runtime/link.
import fs from "node:fs";
import http from "node:http";
import process from "node:process";

/** @typedef {{attempt: string, text: string, midTurn?: boolean}} Send */
/** @typedef {{approval: string, allow: boolean, message?: string}} Answer */
/** @typedef {{number: number, send?: Send, answer?: Answer, interrupt?: boolean}} Order */
/** @typedef {{send(send: Send): unknown, interrupt(): unknown, answer?(answer: Answer): unknown}} Harness */

const retryPause = 250;
const longestPause = 2000;
const batchSize = 4; // an event may hold a whole approval

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Link {
	#addressFile;
	/** @type {{socket: string, key: string} | undefined} */
	#address;
	#harness;
	#stream = crypto.randomUUID();
	#closed = new AbortController();
	/** @type {object[]} */
	#outbox = [];
	#posted = 0;
	#flushed = Promise.resolve();

	/**
	 * @param {string} addressFile empty for a link that is closed from the start
	 * @param {{version: string, conversation: string, loggedOut?: boolean}} hello
	 * @param {Harness} harness
	 */
	constructor(addressFile, { conversation, ...hello }, harness) {
		this.#addressFile = addressFile;
		if (addressFile === "") this.#closed.abort();
		this.#harness = harness;
		this.post({ hello });
		if (conversation) this.post({ conversation }); // a Hub may have none yet
		this.report("link.opened");
	}

	/** @param {object} event */
	post(event) {
		this.#outbox.push(event);
		if (this.#outbox.length === 1) this.#flushed = this.#flush();
	}

	/**
	 * Posts an event in the harness's own terms, for its decoder.
	 * @param {string} type
	 * @param {object} [data]
	 */
	report(type, data) {
		this.post({ raw: { type, data } });
	}

	/**
	 * @param {Send} send
	 * @param {string} [dropped] why the text did not arrive
	 */
	receipt({ attempt }, dropped) {
		if (attempt !== "") this.post({ receipt: { attempt, dropped } });
	}

	/**
	 * Gives a receipt for each text that a message of the conversation holds, and returns the others.
	 * @param {Send[]} sends
	 * @param {string} message
	 */
	acknowledge(sends, message) {
		const arrived = sends.filter((send) => message.includes(send.text.trim()));
		for (const send of arrived) this.receipt(send);
		return sends.filter((send) => !arrived.includes(send));
	}

	/**
	 * Gives up texts that would start a turn right after somebody has ended one, or left the conversation.
	 * @param {Send[]} sends
	 */
	drop(sends) {
		for (const send of sends) this.receipt(send, "its turn was interrupted");
	}

	/**
	 * Begins the seat's next step, and says what its operations since the last one have asked for.
	 * @returns {Promise<{endTurn?: boolean, paused?: boolean}>}
	 */
	async step() {
		const reply = await this.#requestOnce("/step", {}).catch(() => undefined);
		return reply?.status === 200 ? JSON.parse(reply.text) : {};
	}

	/** Ends a turn that runs though its team is paused. */
	async stopIfPaused() {
		if ((await this.step()).paused) await this.#obey({ number: 0, interrupt: true });
	}

	async close() {
		await Promise.race([this.#flushed, sleep(longestPause)]);
		this.#closed.abort();
	}

	async #flush() {
		while (this.#outbox.length > 0) {
			const events = this.#outbox.slice(0, batchSize);
			await this.#request("/events", { first: this.#posted, events });
			if (this.#posted === 0) void this.#poll();
			this.#posted += events.length;
			this.#outbox.splice(0, events.length);
		}
	}

	async #poll() {
		for (let after = 0; ; ) {
			const reply = await this.#request("/orders", { after });
			if (reply === undefined) return;
			for (const order of reply.orders ?? []) {
				after = order.number;
				await this.#obey(order);
			}
		}
	}

	/** @param {Order} order */
	async #obey({ send, answer, interrupt }) {
		try {
			if (send) await this.#harness.send(send);
			if (answer) await this.#harness.answer?.(answer);
			if (interrupt) {
				this.report("link.interrupted");
				await this.#harness.interrupt();
			}
		} catch (error) {
			if (send) this.receipt(send, String(error));
		}
	}

	/**
	 * Sends a request until the plugin process takes it, or refuses it for good.
	 * @param {string} path
	 * @param {object} fields
	 * @returns {Promise<{orders?: Order[]} | undefined>}
	 */
	async #request(path, fields) {
		for (let pause = retryPause; !this.#closed.signal.aborted; pause = Math.min(2 * pause, longestPause)) {
			const reply = await this.#requestOnce(path, fields).catch(() => undefined); // it may be restarting
			if (reply?.status === 200) return JSON.parse(reply.text);
			if (reply?.status === 400 || reply?.status === 413) break;
			await sleep(pause);
		}
		return undefined;
	}

	/**
	 * @param {string} path
	 * @param {object} fields
	 * @returns {Promise<{status: number, text: string}>}
	 */
	async #requestOnce(path, fields) {
		const { socket, key } = this.#address ?? JSON.parse(fs.readFileSync(this.#addressFile, "utf8"));
		this.#address = { socket, key };
		return post({ socket, key }, path, { stream: this.#stream, ...fields }, this.#closed.signal);
	}
}

/**
 * Asks whether the seat may make no model request, for a script that holds no link.
 * @param {string} addressFile
 */
export async function isPaused(addressFile) {
	try {
		const reply = await post(JSON.parse(fs.readFileSync(addressFile, "utf8")), "/step", {}, AbortSignal.timeout(longestPause));
		return JSON.parse(reply.text).paused === true;
	} catch {
		return false; // the plugin process may be restarting
	}
}

/**
 * @param {{socket: string, key: string}} address
 * @param {string} path
 * @param {object} fields
 * @param {AbortSignal} signal
 * @returns {Promise<{status: number, text: string}>}
 */
function post({ socket, key }, path, fields, signal) {
	// An agent of its own keeps the request from the user's proxy.
	const options = { socketPath: socket, path, method: "POST", agent: new http.Agent(), signal };
	return new Promise((resolve, reject) => {
		const request = http.request(options, (reply) => {
			let text = "";
			reply.setEncoding("utf8");
			reply.on("data", (chunk) => {
				text += chunk;
			});
			reply.on("end", () => resolve({ status: reply.statusCode, text }));
			reply.on("error", reject);
		});
		request.on("error", reject);
		request.end(JSON.stringify({ key, pane: process.env.HERDR_PANE_ID, ...fields }));
	});
}
