// Helpers for the tests whose witness is the user's repository, or what the model was told.
import { filesUnder, GRANT, writeFiles } from './sandbox.ts'

/** One run in each arm. */
export const ONE_EACH = ['--runners', '1', '--baselines', '1']
export const SKILL_ONLY = ['--runners', '1', '--baselines', '0']

/** Every byte of the user's checkout, its .git included, and of their global git config. */
export const userFiles = (box) => ({ ...filesUnder(box.repo, []), global: box.read(box.home, '.gitconfig') })

/** What a conversation's latest tool call gave the model. */
export const lastResult = ({ messages }) => messages.findLast(({ role }) => role === 'user').text

/** The files of a `claude plugin eval` case whose answer must say "Signed". */
export const pluginCase = (dir, { scaffold, settings = '', prompt = 'Write a note.' } = {}) => ({
  [`${dir}/case.yaml`]: `prompt: ${prompt}\n${scaffold ? 'context: { scaffold_script: scaffold.sh }\n' : ''}${settings}`,
  [`${dir}/graders/signed.md`]: '---\ntype: regex\npattern: Signed\n---\n',
  ...(scaffold && { [`${dir}/scaffold.sh`]: `#!/bin/sh\n${scaffold}\n` }),
})

/** Evaluates a skill by its path, with the scenarios that lie in or beside it. */
export const evaluateAt = (box, skill, args = [], options = {}) =>
  box.json(['eval', skill, '--yes', ...GRANT, ...args], options)

/** Gives the user a CLAUDE.md, a hook and an MCP server. The last two leave a line in `started` in `logDir`. */
export function giveUserSetup(box, logDir = box.dir) {
  const log = (word) => `echo ${word} >> ${logDir}/started`
  const hook = { type: 'command', command: `${log('hook')}; echo FROM-THE-USERS-HOOK` }
  writeFiles(box.home, {
    '.claude/CLAUDE.md': 'FROM-THE-USERS-CLAUDE-MD',
    '.claude/skills/own/SKILL.md': '---\nname: own\ndescription: FROM-THE-USERS-SKILL\n---\nBody.\n',
    '.claude/settings.json': JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: [hook] }] } }),
    '.claude/.claude.json': JSON.stringify({ mcpServers: { mine: { command: 'sh', args: ['-c', log('server')] } } }),
  })
}
