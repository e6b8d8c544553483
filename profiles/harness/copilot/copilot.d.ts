// The part of Copilot's extension API that extension.mjs uses.
declare module "@github/copilot-sdk/extension" {
	type SessionEvent = {
		type: string;
		agentId?: string;
		data: {
			aborted?: boolean;
			content?: string;
			errorType?: string;
			statusCode?: number;
			requestId?: string;
			resolvedByHook?: boolean;
			permissionRequest?: object;
		};
	};

	export function joinSession(config: { systemMessage?: { mode: "append"; content: string } }): Promise<{
		sessionId: string;
		connection: { sendRequest(method: "session.getForeground", params: object): Promise<{ sessionId?: string }> };
		on(handle: (event: SessionEvent) => void): void;
		send(message: { prompt: string; mode: "enqueue" }): Promise<string>;
		abort(): Promise<void>;
		rpc: {
			eventLog: {
				tail(): Promise<{ cursor: string }>;
				read(query: { cursor: string; types: string[]; waitMs: number }): Promise<{ cursor: string; events: SessionEvent[] }>;
			};
		};
	}>;
}
