// An agent and a grader for tests of the report, where only what the runs left matters. See reports.ts.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

function answer({ prompt, skills, variant, cwd, model, onEvent }, ctx) {
  const skill = skills.load[0] && readFileSync(skills.load[0].file, 'utf8')
  const version = skill?.includes('OLD-WORDING') ? 'previous' : 'skill'
  const arm = skill ? version : 'baseline'
  const [task, number] = [/Task (\S+)\./.exec(prompt)[1], /run (\d+)/.exec(variant)[1]]
  const table = JSON.parse(readFileSync(ctx.env.ANSWERS, 'utf8'))
  const keys = [`${task} ${arm} ${number}`, `${task} ${model} ${arm}`, `${task} ${arm}`, arm]
  const { text = '', output, files = {}, outcome = 'success' } = keys.map((key) => table[key]).find(Boolean)
  if (output) {
    onEvent({ type: 'tool_call', id: 'a', name: 'Bash', input: { command: 'npm test' } })
    onEvent({ type: 'tool_result', id: 'a', text: output, failed: false })
  }
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true })
    writeFileSync(join(cwd, path), content)
  }
  onEvent({ type: 'message', role: 'assistant', text })
  return { outcome, text, model: model ?? 'scripted', skills: [], usage: { costUsd: 0.01 } }
}

/** Passes a criterion if the words that it has in quotation marks are in the transcript or in a file. */
function grade({ pending, transcript, files, filesDir, grade: give }) {
  for (const { id, text } of pending().filter(({ check }) => !check)) {
    const quote = /"(.+)"/.exec(text)[1]
    const entry = transcript.find((one) => one.kind !== 'user' && one.text.includes(quote))?.number
    const file = files.find(({ path }) => readFileSync(join(filesDir, path), 'utf8').includes(quote))?.path
    const cited = entry ? { entry } : { file }
    if (entry || file) give(id, { passed: true, basis: 'quote', reason: `It has "${quote}".`, quote, ...cited })
    else give(id, { passed: false, basis: 'judgement', reason: `Nothing in the run has "${quote}".` })
  }
}

export default {
  name: 'for-reports',
  apply(hooks) {
    hooks.claudeInvoke.tap('for-reports', answer)
    hooks.evalGrade.tap('for-reports', grade)
  },
}
