// An agent whose every answer is looked up, for tests of what is made of the answers.

import { readFileSync } from 'node:fs'
import { evalBox, SKILL, scenario } from './evals.ts'
import { GRANT, writeFiles } from './sandbox.ts'

const PLUGIN = `{ name: 'table', apply: (hooks) => hooks.claudeInvoke.tap('table', ({ prompt, skills, variant }, ctx) => {
  const { appendFileSync, readFileSync } = require('node:fs')
  const skill = skills.load[0] && readFileSync(skills.load[0].file, 'utf8')
  const arm = !skill ? 'baseline' : skill.includes('OLD-WORDING') ? 'previous' : 'skill'
  const [task, number] = [/Task (\\w+)/.exec(prompt)[1], Number(/run (\\d+)/.exec(variant)[1])]
  const table = JSON.parse(readFileSync(ctx.env.TABLE + '.json', 'utf8'))
  const answers = (table[task + ' ' + arm] ?? table[arm]).split(' ')
  const text = answers[(number - 1) % answers.length]
  appendFileSync(ctx.env.TABLE + '.log', [task, arm, number].join(' ') + '\\n')
  return { outcome: text === '!' ? 'timeout' : 'success', text, usage: { costUsd: 1 } }
}) }`

/**
 * Scenarios with a criterion for each of `letters`, which passes if the answer has that letter. `table` has, under
 * "ARM" or "TASK ARM", the answers of run 1, 2 and so on, which then repeat. The answer "!" is a timeout.
 * The previous version is on main.
 */
export async function tableBox(t, table, { tasks = ['a'], letters = 'x' } = {}) {
  const criteria = [...letters].map((letter, at) => `${at + 1}. Says ${letter}\n   - regex: ${letter}`).join('\n')
  const scenarios = Object.fromEntries(tasks.map((id) => [`${id}.md`, scenario(criteria, { prompt: `Task ${id}.` })]))
  const box = await evalBox(t, { scenarios, files: { 'notes/SKILL.md': `${SKILL}OLD-WORDING` } })
  box.configure(`{ plugins: [${PLUGIN}] }`)
  box.write({ 'notes/SKILL.md': SKILL })
  box.env.TABLE = `${box.dir}/table`
  const answerWith = (answers) => writeFiles(box.dir, { 'table.json': JSON.stringify(answers) })
  answerWith(table)
  return Object.assign(box, {
    answerWith,
    evaluate: (flags) => box.json(['eval', 'notes', '--yes', ...GRANT, ...flags.split(' ')]),
    /** Each run that the agent was given, as "TASK ARM NUMBER". */
    started: () => readFileSync(`${box.dir}/table.log`, 'utf8').trim().split('\n'),
  })
}
