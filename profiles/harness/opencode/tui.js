// OpenCode's end of the link. It runs with the screen, so it knows which conversation is on show.
// decode.go reads what it reports.
import { Link, sleep } from "../script/link.mjs";
import { readSeat, takeFirstPrompt } from "../script/seat.mjs";

/** @typedef {import("../script/link.mjs").Send} Send */
/** @typedef {import("@opencode/plugin").Tui} Tui */

// A subagent's turns are not the seat's, but its dialogs and tokens are.
const ofTurns = /^session\.(execution\.(started|succeeded|failed|interrupted)|step\.started|retry\.scheduled)$/;
const endsTurn = /^session\.execution\.(succeeded|failed|interrupted)$/;
const ofAnySession = /^(session\.usage\.updated|permission\.replied|form\.(created|replied|cancelled))$/;

const seat = readSeat();
// A person starts the Hub's agent, on a server that all their panes share.
const isHub = seat.room !== "";

/** @type {import("@opencode/plugin").TuiPlugin} */
export default {
	id: `maestro.${seat.role}`,
	async setup(ctx) {
		const onShow = () => {
			const shown = ctx.ui.router.current().sessionID;
			return shown && ctx.data.session.root(shown);
		};
		let sessionID = isHub ? (onShow() ?? "") : await show(ctx, seat.conversation);
		let running = false;
		/** @type {Map<string, Send>} by the id of its message */
		const inInbox = new Map();
		/** @type {Map<string, unknown>} by the id of a running tool call */
		const inputs = new Map();
		/** @type {Map<string, string>} the session of each approval */
		const askers = new Map();
		/** @type {Set<string>} the sessions that are in a turn, a subagent's too */
		const atWork = new Set();
		/** @type {Set<string>} the screen may learn of a subagent's parent only after its turn has begun */
		const subagents = new Set();

		/** @param {string} id */
		function follow(id) {
			if (id !== sessionID) link.post({ conversation: id });
			sessionID = id;
		}

		/** @param {Send} send */
		async function send(send) {
			if (running && !send.midTurn) return link.receipt(send, "a turn is running");
			// After /new, there is no conversation until its first message.
			// To open one for the Hub would take the person's draft off the screen.
			while (isHub && !running && !onShow()) await sleep(1000);
			if (!running && isHub) follow(onShow() ?? sessionID);
			if (!running && ctx.ui.router.current().type === "home") follow(await show(ctx, ""));
			const id = `msg_${crypto.randomUUID().replaceAll("-", "")}`;
			inInbox.set(id, send);
			await ctx.client.session.prompt({ sessionID, id, text: send.text, delivery: "steer" });
		}

		// What is left in the inbox would arrive with some later turn.
		function withdraw() {
			for (const [inboxID, send] of inInbox) {
				const dropped = () => inInbox.delete(inboxID) && link.drop([send]);
				ctx.client.session.inbox.cancel({ sessionID, inboxID }).then(dropped, () => {});
			}
		}

		/**
		 * A subagent in the background outlasts its parent's turn, and an interrupt of that.
		 * @param {string} type
		 * @param {string} id
		 */
		function watchSpending(type, id) {
			const before = atWork.size;
			if (endsTurn.test(type)) atWork.delete(id);
			else atWork.add(id);
			if (atWork.size !== before) link.report("background", { running: [...atWork].some((other) => other !== sessionID) });
			if (type === "session.step.started") void link.stopIfPaused();
		}

		const interrupt = () => Promise.allSettled([...atWork].map((id) => ctx.client.session.interrupt({ sessionID: id })));

		const model = await ctx.client.model.default().catch(() => undefined);
		const hello = { version: ctx.app.version, conversation: sessionID, loggedOut: model?.data === null };
		const link = new Link(seat.link, hello, {
			send,
			interrupt,
			answer({ approval, allow, message }) {
				// A refusal without words would end the turn.
				const reply = allow ? { decision: "once" } : { decision: "reject", message: message || "Refused." };
				return ctx.client.permission.reply({ sessionID: askers.get(approval), requestID: approval, ...reply });
			},
		});

		const stopListening = ctx.data.listen(({ details: { type, data } }) => {
			const from = data?.sessionID ?? data?.form?.sessionID;
			if (isHub && from && ![sessionID, onShow()].includes(ctx.data.session.root(from))) return;
			if (ofAnySession.test(type)) link.report(type, data);
			if (type === "session.tool.called") inputs.set(data.id, data.input);
			if (type === "session.tool.success" || type === "session.tool.failed") inputs.delete(data.id);
			if (type === "permission.replied") askers.delete(data.requestID);
			if (type === "permission.asked") {
				askers.set(data.id, data.sessionID);
				link.report(type, { ...data, input: inputs.get(data.source?.id ?? ""), directory: ctx.location?.directory });
			}
			const delivered = type === "session.inbox.delivered" && inInbox.get(data.inboxID);
			if (delivered) {
				inInbox.delete(data.inboxID);
				link.receipt(delivered);
			}
			if (type === "session.created" && data.parentID) subagents.add(data.sessionID);
			if (!ofTurns.test(type)) return;
			const isRoot = !subagents.has(data.sessionID) && ctx.data.session.root(data.sessionID) === data.sessionID;
			// A new conversation may come on show only after its turn has begun.
			if (isRoot && (type === "session.execution.started" || (isHub && !running))) follow(data.sessionID);
			if (!isHub) watchSpending(type, data.sessionID);
			if (data.sessionID !== sessionID) return;
			running = !endsTurn.test(type);
			link.report(type, data);
			if (type === "session.execution.interrupted" || type === "session.execution.failed") withdraw();
		});

		for (const first of takeFirstPrompt()) await send(first);
		return () => {
			stopListening();
			return link.close();
		};
	},
};

/**
 * Shows the wanted conversation if OpenCode has it, and otherwise a new one. It returns its id.
 * @param {Tui} ctx
 * @param {string} wanted
 */
async function show(ctx, wanted) {
	const [providerID, ...name] = seat.model.split("/");
	const model = seat.model === "" ? undefined : { providerID, id: name.join("/"), variant: seat.effort || undefined };
	const found = wanted === "" ? undefined : await ctx.client.session.get({ sessionID: wanted }).catch(() => undefined);
	// With a title, no request is spent on one.
	const { id } = found ?? (await ctx.client.session.create({ title: `Maestro ${seat.role}`, model }));
	ctx.ui.router.navigate({ type: "session", sessionID: id });
	return id;
}
