// The half of the plugin that runs in OpenCode's server.
import { spawnSync } from "node:child_process";
import { isPaused } from "../script/link.mjs";
import { readSeat } from "../script/seat.mjs";

const seat = readSeat();

/** @type {import("@opencode/plugin").ServerPlugin} */
export default {
	id: `maestro.${seat.role}`,
	async setup(ctx) {
		// OpenCode loads the Hub's copy in every folder below the room too.
		if (seat.room !== "" && ctx.location.directory !== seat.room) return;

		// A request's resources are only pieces of a shell line. Its tool call has the line itself.
		/** @type {Map<string, import("@opencode/plugin").ToolCall>} */
		const running = new Map();
		await ctx.tool.hook("execute.before", (call) => {
			running.set(keyOf(call), call);
		});
		await ctx.tool.hook("execute.after", (call) => {
			running.delete(keyOf(call));
		});

		// What the user denies stays denied.
		await ctx.permission.hook("evaluate", (request) => {
			if (request.action !== "shell" || request.effect !== "ask") return;
			const call = request.source && running.get(keyOf(request.source));
			if (call?.tool !== "shell") return;
			const input = JSON.stringify({ cwd: ctx.location.directory, toolName: "bash", toolInput: { command: call.input.command } });
			const { stdout } = spawnSync(seat.hook[0], seat.hook.slice(1), { input, encoding: "utf8" });
			if (stdout && JSON.parse(stdout).behavior === "allow") request.effect = "allow";
		});
		if (seat.room !== "") return;

		await ctx.session.hook("context", async ({ sessionID, system }) => {
			// An interrupted subagent wakes its parent, whose request would be out before the next interrupt.
			if (await isPaused(seat.link)) throw new Error("The team is paused.");
			const { parentID } = await ctx.session.get({ sessionID });
			if (parentID === undefined) system.push({ type: "text", text: seat.instructions });
		});

		// An OpenCode that the seat starts must not take its role and link.
		await ctx.shell.hook("create.before", ({ env }) => {
			delete env.OPENCODE_CONFIG_CONTENT;
		});
	},
};

/**
 * A model may use a call's id again in another message.
 * @param {import("@opencode/plugin").CallID} call
 */
function keyOf({ messageID, id }) {
	return `${messageID} ${id}`;
}
