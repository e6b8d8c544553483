// A lean seat's requests do not carry the tools that it is unlikely to call. Claude names them to
// the model, which loads one with ToolSearch. Where ToolSearch is off, Claude sends them all the same.

let hasSkills = false;

/** @param {import("claude-code").On} on */
export function deferTools(on) {
	on("tool.describe", { tool: "Agent" }, async (_, e, next) => {
		const described = await next(e);
		return { ...described, isDeferred: true };
	});
	// Claude lists the person's skills, if there are any, before it describes its tools.
	on("prompt.attachment", { type: "skill_listing" }, (_, e, next) => {
		hasSkills = true;
		return next(e);
	});
	// This tool's text is what makes a model reach for a skill.
	on("tool.describe", { tool: "Skill" }, async (_, e, next) => {
		const described = await next(e);
		return hasSkills ? described : { ...described, isDeferred: true };
	});
}
