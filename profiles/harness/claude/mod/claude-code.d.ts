// The part of Claude Code's mod API that the files in hooks use.
declare module "claude-code" {
	export type EngineInterface = {
		clock: { after(ms: number, run: () => void): unknown };
		env: { get(name: string): Promise<string | undefined> };
		fs: { read(path: string): Promise<string> };
		http: {
			fetch(url: string, init: { method: string; socketPath?: string; body: string }): Promise<{ status: number; text: string }>;
		};
		prompt: { submit(prompt: { text: string; asUser: true; wait: boolean }): Promise<{ drop?: string }> };
		session: { id(): Promise<string>; version(): Promise<{ version: string }> };
		turn: { abort(turn: { turnId: string }): Promise<void> };
	};

	export type Block = { is_error?: boolean; content?: unknown };
	export type Row = { door: string; agentId?: string; message: { name?: string; role?: string; content: Block[] } };

	type Events = {
		"session.append": Row;
		"session.start": { isInteractive: boolean };
		"session.end": object;
		"session.state": { status: "busy" | "waiting" | "idle" };
		"session.stop": { isTurnRunning: boolean };
		"session.measure": { changed: string[]; rateLimits: object[] };
		"session.compact": object;
		"turn.complete": { reason: string; agentId?: string };
		"turn.start": { turnId: string; agentId?: string };
	};
	type Result = { usage?: object | null };
	type Hook<Event, Return> = ($: EngineInterface, event: Event, next: (event: Event) => Return) => Return;

	export type On = {
		<Name extends keyof Events>(name: Name, hook: Hook<Events[Name], Promise<Result>>): void;
		(name: "tool.describe", matcher: { tool: string }, hook: Hook<object, Promise<{ isDeferred?: boolean }>>): void;
		(name: "prompt.attachment", matcher: { type: string }, hook: Hook<object, Promise<object>>): void;
		(name: "turn.step", hook: Hook<{ turnId: string; index: number; agentId?: string }, AsyncGenerator<unknown, Result>>): void;
	};
	export type Register = (on: On) => void;
}
