import { command } from '../core/command.ts'
import { FINDINGS_FLAGS } from '../core/flags.ts'

const chain = { required: true, help: "The chain's id" } as const
const owner = { required: true, help: "A skill's name, or the path of its folder" } as const
const skill = { type: 'text', value: 'SKILL', help: "A skill's name, or the path of its folder" } as const
const session = { type: 'text', value: 'ID', help: 'The session (default: the only active one)' } as const
const page = { type: 'number', value: 'N', whole: true, help: 'Which page of a long text' } as const
const set = { type: 'list', value: 'NAME=VALUE', help: 'Set a variable first' } as const
const variables = { type: 'text', value: 'JSON', help: 'Set the variables in this object' } as const
const overwrite = { type: 'switch', help: 'Replace an existing chain' } as const

export const chainCommands = {
  list: command({
    summary: 'List the chains, with their entries and triggers',
    example: '--skill release',
    flags: { skill },
    run: async (input, ctx) => (await import('./browse.ts')).listChains(input.skill, ctx),
  }),
  inspect: command({
    summary: "Show a chain's nodes and the ways between them",
    example: 'ship --skill release',
    args: { chain },
    flags: { skill },
    run: async (input, ctx) => (await import('./browse.ts')).inspectChain(input, ctx),
  }),
  start: command({
    summary: 'Open a session, and show its first node',
    example: 'ship --skill release --set version=1.2',
    args: { chain },
    flags: {
      skill,
      entry: { type: 'text', value: 'NAME', help: 'Start at this named entry' },
      node: { type: 'text', value: 'ID', help: 'Start at this node' },
      set,
      variables,
    },
    run: async (input, ctx) => (await import('./run/start.ts')).startSession(input, ctx),
  }),
  next: command({
    summary: 'Show the current node again; nothing changes',
    example: '--page 2',
    flags: { session, page },
    run: async (input, ctx) => (await import('./run/walk.ts')).showCurrent(input, ctx),
  }),
  done: command({
    summary: 'Finish the current node, if its check passes, and show the next',
    example: '--session ship-1a2b3c4d --visit 3 --choice 2',
    flags: {
      session,
      visit: { type: 'number', value: 'N', whole: true, help: 'The visit to finish, which makes a retry safe' },
      choice: { type: 'text', value: 'CHOICE', help: 'At a decision: a number from 1, or a label' },
      set,
      variables,
    },
    run: async (input, ctx) => (await import('./run/walk.ts')).finishNode(input, ctx),
  }),
  set: command({
    summary: "Set a session's variables",
    example: 'score=85 goal="Ship it"',
    args: { set: { many: true, help: 'NAME=VALUE' } },
    flags: { session, variables },
    run: async (input, ctx) => (await import('./run/change.ts')).setVariables(input, ctx),
  }),
  status: command({
    summary: 'Show where a session stands',
    example: '',
    flags: { session },
    run: async (input, ctx) => (await import('./run/status.ts')).showStatus(input.session, ctx),
  }),
  content: command({
    summary: 'Print the preloads, and the text of each step so far',
    example: '--preloads',
    flags: { session, preloads: { type: 'switch', help: 'Only the preloads' }, page },
    run: async (input, ctx) => (await import('./run/delivered.ts')).showContent(input, ctx),
  }),
  visualize: command({
    summary: "Show a session's progress as a checklist",
    example: '',
    flags: { session },
    run: async (input, ctx) => (await import('./run/status.ts')).visualizeSession(input.session, ctx),
  }),
  complete: command({
    summary: 'End a session where it stands',
    example: '--session ship-1a2b3c4d',
    flags: { session },
    run: async (input, ctx) => (await import('./run/change.ts')).completeSession(input.session, ctx),
  }),
  sessions: command({
    summary: "List the project's sessions",
    example: '--json',
    run: async (_, ctx) => (await import('./run/sessions.ts')).listSessions(ctx),
  }),
  clean: command({
    summary: 'Remove the completed sessions',
    example: '--all',
    flags: {
      session: { ...session, help: 'Remove this one, even if it is active' },
      all: { type: 'switch', help: 'Remove the active ones too' },
    },
    run: async (input, ctx) => (await import('./run/sessions.ts')).cleanSessions(input, ctx),
  }),
  validate: command({
    summary: 'Find the faults in chains',
    example: '.claude/skills/release --strict',
    args: {
      path: {
        many: true,
        help: "A chain's file, a skill, or a folder to search (default: the skill or project around you)",
      },
    },
    flags: FINDINGS_FLAGS,
    run: async (input, ctx) => (await import('./check/validate.ts')).validateChains(input, ctx),
  }),
  generate: command({
    summary: "Turn a skill's phases/*.md, or its SKILL.md, into a linear chain",
    example: 'release --split',
    args: { skill: owner },
    flags: {
      chain: { type: 'text', value: 'ID', help: "The chain's id (default: the skill's name)" },
      split: { type: 'switch', help: 'Write the phases first, by cutting the SKILL.md at its headings' },
      level: {
        type: 'number',
        value: 'N',
        whole: true,
        max: 6,
        help: 'With --split: cut at headings down to this level',
      },
      overwrite,
    },
    run: async (input, ctx) => (await import('./author/generate.ts')).generateChain(input, ctx),
  }),
  new: command({
    summary: 'Start a chain from one of six shapes',
    example: 'release ship --pattern gate',
    args: { skill: owner, chain },
    flags: {
      pattern: {
        type: 'text',
        value: 'PATTERN',
        choices: ['linear', 'gate', 'escalation', 'delegate', 'merge', 'router'],
        help: 'The shape; the first is the default',
      },
      overwrite,
    },
    run: async (input, ctx) => (await import('./author/pattern.ts')).newChain(input, ctx),
  }),
  graph: command({
    summary: "Print a chain as Mermaid, with a session's path marked",
    example: 'ship --skill release',
    args: { chain: { help: "The chain's id (default: the one that the session is in)" } },
    flags: { skill, session: { ...session, help: 'Mark the path of this session' } },
    run: async (input, ctx) => (await import('./graph.ts')).drawChain(input, ctx),
  }),
}
