// The part of Node's API that the scripts use.
declare module "node:fs" {
	export function readFileSync(path: string | URL, encoding: "utf8"): string;
	export function writeFileSync(path: string | URL, content: string): void;
}

declare module "node:http" {
	export class Agent {}
	type Reply = {
		statusCode: number;
		setEncoding(encoding: "utf8"): void;
		on(event: "data" | "end" | "error", handle: (chunk: string) => void): void;
	};
	export function request(
		options: { socketPath: string; path: string; method: string; agent: Agent; signal: AbortSignal },
		handle: (reply: Reply) => void,
	): { on(event: "error", handle: (error: Error) => void): void; end(body: string): void };
}

declare module "node:child_process" {
	export function spawnSync(program: string, args: string[], options: { input: string; encoding: "utf8" }): { stdout: string | null };
}

declare module "node:process" {
	export const env: Record<string, string | undefined>;
}
