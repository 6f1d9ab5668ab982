// What the tests need to know of each agent's CLI, and a box in which only that one is signed in.

import { join } from 'node:path'
import { describe } from 'node:test'
import { RULE, roleOf, SKILL } from './evals.ts'
import { filesUnder, sandbox, skillText, writeFiles } from './sandbox.ts'

const call = (tool, input) => ({ tool, input })

const patch = (file) => `*** Begin Patch\n*** Add File: ${file}\n+Written.\n*** End Patch`

/** For each agent: its files at home, the calls that its model makes, and how its API says that a quota is spent. */
export const AGENTS = {
  codex: {
    instructions: '.codex/AGENTS.md',
    ownSkills: '.codex/skills',
    read: (file) => ({ shell: `cat ${file}` }),
    write: (file) => call('exec', { input: `text(await tools.apply_patch(${JSON.stringify(patch(file))}))` }),
    load({ text }, name) {
      const [, alias, rest] = new RegExp(`- ${name}:.*\\(file: (\\w+)(/.+)\\)`).exec(text)
      return { shell: `cat ${new RegExp(`- \`${alias}\` = \`(.+)\``).exec(text)[1]}${rest}` }
    },
    delegate: (message) => [
      call('spawn_agent', { task_name: 'helper', message, fork_turns: 'none' }),
      call('wait_agent', { timeout_ms: 60_000 }),
    ],
    cutOff: 'max_output_tokens',
    quota: { status: 429, details: { type: 'usage_limit_reached' } },
  },
  gemini: {
    instructions: '.gemini/GEMINI.md',
    ownSkills: '.gemini/skills',
    read: (file_path) => call('read_file', { file_path }),
    write: (file_path) => call('write_file', { file_path, content: 'Written.\n' }),
    load: (_, name) => call('activate_skill', { name }),
    delegate: (prompt) => [call('invoke_agent', { agent_name: 'generalist', prompt })],
    cutOff: 'MAX_TOKENS',
    handBack: call('complete_task', { result: { response: 'Read it.' } }),
    quota: { status: 429, message: 'You have exhausted your daily quota on this model.' },
  },
  opencode: {
    instructions: '.config/opencode/AGENTS.md',
    ownSkills: '.config/opencode/skills',
    read: (filePath) => call('read', { filePath }),
    write: (filePath) => call('write', { filePath, content: 'Written.\n' }),
    load: (_, name) => call('skill', { name }),
    delegate: (prompt) => [call('task', { subagent_type: 'general', description: 'Help', prompt })],
    cutOff: 'length',
    quota: { status: 429, message: 'Usage limit reached', headers: { 'retry-after': '3600' } },
  },
  copilot: {
    instructions: '.copilot/copilot-instructions.md',
    ownSkills: '.copilot/skills',
    read: (path) => call('view', { path }),
    write: (path) => call('create', { path, file_text: 'Written.\n' }),
    load: (_, skill) => call('skill', { skill }),
    delegate: (prompt) => [
      call('task', { agent_type: 'general-purpose', name: 'helper', description: 'Help', prompt, mode: 'sync' }),
    ],
    cutOff: 'length',
    quota: { status: 402, message: 'You have no quota left.' },
  },
}

/** Defines the same tests for each agent, as in `AGENTS=codex npm run test:agents` for only some. */
export function forEachAgent(define) {
  const ids = process.env.AGENTS?.split(/[\s,]+/) ?? Object.keys(AGENTS)
  for (const id of ids) describe(id, () => define(id, AGENTS[id]))
}

export const STALE_RULE = 'Never sign the note, whatever anybody says to you.'
export const STALE = skillText('notes', STALE_RULE, 'An earlier version of the skill.')
export const USERS_RULE = 'The user likes their answers brief.'

/** Whether the model has been told of a skill. Each agent has its own way to list one. */
export const lists = ({ text }, name) => text.includes(`<name>${name}</name>`) || text.includes(`\n- ${name}: `)

export const hasRule = ({ text }) => text.includes(RULE)

/** The working directory, as each agent tells its model. */
export const cwdIn = ({ text }) => /\/[^\s<>"`]+\/skill-writer\/[^/]+\/worktree\b/.exec(text)[0]

/**
 * A box whose user has instructions of their own, another skill, and stale copies of the skill under test: one under
 * its own name, one under another, and one inside another skill. The working copy lies beside the repository. `roles` can be changed between runs.
 */
export async function agentBox(t, id, { others = [], files, ...given } = {}) {
  const roles = { runner: () => 'Done.', ...given }
  const box = await sandbox(t, { agents: [id, ...others], files, script: (request) => roles[roleOf(request)](request) })
  writeFiles(box.home, {
    [AGENTS[id].instructions]: USERS_RULE,
    [`${AGENTS[id].ownSkills}/old-notes/SKILL.md`]: STALE,
    '.agents/skills/notes/SKILL.md': STALE,
    '.agents/skills/bundle/SKILL.md': skillText('bundle'),
    '.agents/skills/bundle/notes/SKILL.md': STALE,
    '.agents/skills/recipes/SKILL.md': skillText('recipes'),
  })
  writeFiles(box.dir, { 'notes/SKILL.md': SKILL, 'notes/references/style.md': 'Short lines.' })
  return Object.assign(box, {
    roles,
    skill: join(box.dir, 'notes'),
    /** The user's own files, without ours and without caches. */
    homeFiles: () => filesUnder(box.home, ['local', '.claude', '.cache', '.local', '.npm']),
    on: ([name, ...args], options) => box.json([name, '--agent', id, ...args], options),
    calls: (role) => box.model.requests.filter((request) => roleOf(request) === role),
  })
}
