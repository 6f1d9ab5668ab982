// Answers in place of Claude Code, for the guides that take dozens of runs and are not about the agent.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { HOUSE_NOTES, hasSkill, PLAIN_NOTES } from './scripted-model.ts'

const BETTER_DESCRIPTION =
  'Writes release notes from the list of changes. Use when asked for release notes, a changelog, or what is new in a version.'

function writeNotes({ cwd, skills }) {
  const isGuided = skills.load.some(({ file }) => hasSkill(readFileSync(file, 'utf8')))
  writeFileSync(join(cwd, 'RELEASE.md'), isGuided ? HOUSE_NOTES : PLAIN_NOTES)
  return { text: 'I wrote RELEASE.md.', ...(skills.plugin && { loading: 'native' }) }
}

function grade({ prompt }) {
  const quote = 'The --out flag is now --output.'
  const verdict = prompt.includes(quote) ? { verdict: 'PASS', source: 'RELEASE.md', quote } : { verdict: 'FAIL' }
  return { answer: { criteria: [{ id: 2, reason: 'Scripted.', ...verdict }] } }
}

/** Loads the skill if the query shares one of these phrases with its description, or asks for it by name. */
function chooseSkill({ prompt, skills, onEvent }) {
  const [{ name, file }] = skills.install
  const description = /^description: .*/m.exec(readFileSync(file, 'utf8'))[0]
  const isShared = (phrase) => prompt.toLowerCase().includes(phrase) && description.includes(phrase)
  if (prompt.includes(name) || ['release notes', 'changelog', 'what is new'].some(isShared)) {
    onEvent({ type: 'tool_call', id: '1', name: 'Skill', input: { skill: name } })
    onEvent({ type: 'tool_result', id: '1', text: 'Loaded.', failed: false })
  }
  return { text: 'Done.' }
}

const BY_PURPOSE = {
  runner: writeNotes,
  baseline: writeNotes,
  grader: grade,
  trigger: chooseSkill,
  improve: () => ({ answer: { description: BETTER_DESCRIPTION } }),
}

export default {
  name: 'stand-in',
  apply(hooks) {
    hooks.claudeInvoke.tap('stand-in', (request) => ({
      outcome: 'success',
      usage: { inputTokens: 12_000, outputTokens: 400, costUsd: 0.05, durationMs: 20_000 },
      ...BY_PURPOSE[request.purpose](request),
    }))
  },
}
