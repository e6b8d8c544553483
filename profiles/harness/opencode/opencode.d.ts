// The part of OpenCode's plugin API that index.js and tui.js use.
declare module "@opencode/plugin" {
	type Session = { id: string; parentID?: string };
	type InSession = { sessionID: string };
	type Hook<Name, Event> = (name: Name, handle: (event: Event) => void | Promise<void>) => Promise<void>;
	export type CallID = { messageID: string; id: string };
	export type ToolCall = CallID & { tool: string; input: { command?: string } };

	type Server = {
		location: { directory: string };
		session: {
			get(input: InSession): Promise<Session>;
			hook: Hook<"context", InSession & { system: { type: "text"; text: string }[] }>;
		};
		tool: { hook: Hook<"execute.before" | "execute.after", ToolCall> };
		permission: { hook: Hook<"evaluate", { action: string; source?: CallID; effect: "allow" | "ask" | "deny" }> };
		shell: { hook: Hook<"create.before", { env: Record<string, string | undefined> }> };
	};
	export type ServerPlugin = { id: string; setup(context: Server): Promise<void> };

	type EventData = InSession & {
		id: string;
		requestID: string;
		inboxID: string;
		parentID?: string;
		input?: unknown;
		source?: { id: string };
		form?: InSession;
	};
	export type Tui = {
		app: { version: string };
		location?: { directory: string };
		ui: { router: { current(): { type: string; sessionID?: string }; navigate(route: InSession & { type: "session" }): void } };
		data: {
			listen(handle: (event: { details: { type: string; data: EventData } }) => void): () => void;
			session: { root(sessionID: string): string };
		};
		client: {
			model: { default(): Promise<{ data: object | null }> };
			permission: { reply(input: Partial<InSession> & { requestID: string; decision: string; message?: string }): Promise<void> };
			session: {
				get(input: InSession): Promise<Session>;
				create(input: { title: string; model?: { providerID: string; id: string; variant?: string } }): Promise<Session>;
				prompt(input: InSession & { id: string; text: string; delivery: "steer" }): Promise<unknown>;
				interrupt(input: InSession): Promise<unknown>;
				inbox: { cancel(input: InSession & { inboxID: string }): Promise<void> };
			};
		};
	};
	export type TuiPlugin = { id: string; setup(context: Tui): Promise<() => Promise<void>> };
}
