// What a launch, or an install for the Hub, has written down for its script. See script.go.
import fs from "node:fs";

/**
 * @typedef {object} Seat
 * @property {string} link the address file
 * @property {string} instructions
 * @property {string} conversation
 * @property {string} model
 * @property {string} effort
 * @property {string} role
 * @property {string} room set for the Hub's agent, which a person starts there
 * @property {string[]} hook the command line of Hook, in allow.go
 */

const promptFile = new URL("prompt.txt", import.meta.url);

/** @returns {Seat} */
export function readSeat() {
	return JSON.parse(fs.readFileSync(new URL("seat.json", import.meta.url), "utf8"));
}

/**
 * Returns the launch's first message, only once however often the harness loads its script.
 * @returns {import("./link.mjs").Send[]}
 */
export function takeFirstPrompt() {
	if (readSeat().room !== "") return [];
	const text = fs.readFileSync(promptFile, "utf8");
	fs.writeFileSync(promptFile, "");
	return text === "" ? [] : [{ attempt: "", text }];
}
