package claude

// LeanTools returns the built-in tools that a lean seat does without. Every request would carry
// them, and a seat has Maestro's own ways to ask, wait, get a worktree and hand out work. ExitPlanMode stays,
// since a person may put a seat into plan mode. mod/hooks/lean.js defers two tools that a seat may want.
func LeanTools() []string {
	return []string{
		"AskUserQuestion", "EnterPlanMode", "ListAgents", "ReportFindings", "Workflow",
		"ScheduleWakeup", "CronCreate", "CronDelete", "CronList",
		"EnterWorktree", "ExitWorktree", "Agent(statusline-setup)", "Agent(claude)", "Agent(claude-code-guide)",
	}
}
