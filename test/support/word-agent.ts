// A plugin for tests of the life cycle, in which neither the agent nor git matters. A worktree is an empty folder. The
// agent loads a skill when a query's first word is in its SKILL.md, and each call costs $1. Calls are listed in the
// file `calls` at home. TROUBLE, in the environment, names what goes wrong.
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

const PROPOSALS = ['<bad>', 'For changelog and poem: "both"', 'For changelog --- only: "that"']

async function makeTrouble({ env, signal }) {
  if (env.TROUBLE === 'error') throw new Error('THE-ERROR')
  if (env.TROUBLE === 'interrupt') process.kill(process.pid, 'SIGINT')
  else if (env.TROUBLE === 'stray error') setImmediate(() => Promise.reject(new Error('THE-ERROR')))
  else return
  await sleep(60_000, undefined, { signal })
}

async function answer({ purpose, prompt, skills }, ctx) {
  await makeTrouble(ctx)
  const usage = ctx.env.TROUBLE === 'no cost' ? {} : { costUsd: 1 }
  if (purpose === 'improve') {
    if (ctx.env.TROUBLE === 'no proposal') return { outcome: 'error', error: 'Overloaded' }
    return { outcome: 'success', usage, answer: { description: PROPOSALS[prompt.match(/"round"/g).length - 1] } }
  }
  if (purpose !== 'trigger') return { outcome: 'success', usage, text: skills.load.length > 0 ? 'Signed.' : 'Plain.' }
  const isWanted =
    prompt.includes('"notes"') || readFileSync(skills.install[0].file, 'utf8').includes(prompt.split(' ')[0])
  const load = { type: 'tool_call', id: '1', name: 'load_skill', input: {}, action: 'skill', skill: 'notes' }
  return { outcome: 'success', usage, transcript: isWanted ? [load] : [] }
}

export default {
  name: 'words',
  apply(hooks) {
    hooks.worktreeCreate.tap('words', ({ path }) => mkdirSync(path, { recursive: true }) !== undefined)
    hooks.worktreeRemove.tap('words', () => true)
    hooks.promptBuild.tap('words', (prompt, { env }) =>
      appendFileSync(`${env.HOME}/calls`, `${JSON.stringify(prompt)}\n`),
    )
    hooks.claudeInvoke.tap('words', answer)
  },
}
