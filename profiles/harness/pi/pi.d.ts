// The part of pi's extension API that extension.mjs uses.
declare module "@earendil-works/pi-coding-agent" {
	export const VERSION: string;

	export type Content = string | { type: string; text?: string }[];
	type Message = { role: string; content: Content; stopReason?: string; errorMessage?: string; usage?: object };
	export type ToolEnd = { isError: boolean; parentToolCallId?: string; result: { content: Content; terminate?: boolean } };

	export type ExtensionContext = {
		mode: string;
		model?: object;
		modelRegistry: { hasConfiguredAuth(model: object): boolean };
		sessionManager: { getSessionId(): string; getEntries(): { usage?: object; message?: Message }[] };
		signal?: AbortSignal;
		isIdle(): boolean;
		abort(): void;
	};

	type Events = {
		agent_settled: { aborted: boolean };
		before_agent_start: { systemPromptOptions: { appendSystemPrompt: string } };
		message_end: { message: Message };
		tool_execution_end: ToolEnd;
		turn_end: { message: Message };
		[other: string]: object;
	};

	export type ExtensionAPI = {
		on<Name extends string>(name: Name, handle: (event: Events[Name], context: ExtensionContext) => void | Promise<void>): void;
		sendUserMessage(text: string, options: { deliverAs: "steer" }): void;
	};
}
