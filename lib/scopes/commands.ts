import { command } from '../core/command.ts'
import { AGENT_FLAGS, CONDITION_FLAGS, LOAD_FLAG } from '../core/flags.ts'

const scope = { type: 'text', value: 'NAME', required: true, help: 'The name of the scope' } as const

export const scopeCommands = {
  test: command({
    summary: 'Run a prompt with a fresh agent in a new git worktree',
    example: '--scope notes --skill ./release-notes "Write the notes for 1.2"',
    args: { prompt: { required: true, stdin: true, help: 'The task for the agent' } },
    flags: {
      scope: { ...scope, help: 'The name of the scope; an existing one is made anew' },
      dir: { type: 'text', value: 'REPO', help: 'The repository (default: the current one)' },
      skill: {
        type: 'text',
        value: 'PATH',
        help: 'Give the agent this SKILL.md, skill folder or skill of the collection',
      },
      without: { type: 'list', value: 'NAME', help: 'Hide this installed skill' },
      load: { ...LOAD_FLAG, help: 'How the agent gets the skill (default: attach)' },
      ...CONDITION_FLAGS,
      ...AGENT_FLAGS,
    },
    run: async (input, ctx) => (await import('./test.ts')).testSkill(input, ctx),
  }),
  ask: command({
    summary: "Continue a scope's conversation",
    example: '--scope notes --json "Why did you leave out the date?"',
    args: { question: { required: true, stdin: true, help: 'What to say to the agent' } },
    flags: { scope, ...AGENT_FLAGS },
    run: async (input, ctx) => (await import('./ask.ts')).askAgent(input, ctx),
  }),
  wait: command({
    summary: 'Wait for work that --detach started, and give its result or its progress',
    example: 'test-notes --seconds 60',
    args: { id: { required: true, help: 'The run_id that the command printed' } },
    flags: {
      seconds: { type: 'number', value: 'N', min: 0, help: 'Give the progress after this long (default: 90)' },
      stop: { type: 'switch', help: 'Interrupt the work first, as Ctrl-C would' },
    },
    run: async (input, ctx) => (await import('./detach.ts')).waitForRun(input, ctx),
  }),
  history: command({
    summary: "Show a scope's messages, tool calls, changed files and cost",
    example: '--scope notes',
    flags: { scope },
    run: async (input, ctx) => (await import('./history.ts')).showHistory(input.scope, ctx),
  }),
  scopes: command({
    summary: 'List the scopes',
    example: '--json',
    run: async (_, ctx) => (await import('./list.ts')).listScopes(ctx),
  }),
  clean: command({
    summary: "Remove a scope's worktree, branch and folder",
    example: '--scope notes',
    flags: {
      scope: { ...scope, required: false },
      all: { type: 'switch', help: 'Remove every scope; with --dir, every scope of that repository' },
      dir: { type: 'text', value: 'REPO', help: "Where to look for the branch if the scope's folder is gone" },
    },
    run: async (input, ctx) => (await import('./clean.ts')).cleanScopes(input, ctx),
  }),
}
