import { roleOf } from '../support/evals.ts'
import { GRANT } from '../support/sandbox.ts'
import { BY_GRADER, editSkill, gradeSignature, SIGN, signer, skillFiles } from '../support/skill-repository.ts'
import { peakMemory, ratio, SMALL_REPOSITORY, succeeds, withSandbox } from './measure.ts'

const SUITE = ['suite', '--yes', '--concurrency', '2', ...GRANT]

const under = (folder, files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [folder + path, text]))

const repositoryOf = (count, { folder = '', ...options }) =>
  Object.assign(
    {},
    SMALL_REPOSITORY,
    ...Array.from({ length: count }, (_, at) => under(folder, skillFiles(`s${at}`, options))),
  )

const script = (request) => (roleOf(request) === 'grader' ? gradeSignature(request) : signer(request))

/** With Claude Code and a model as grader. The calls are counted where they arrive. */
const countChanges = (folder) =>
  withSandbox({ script, files: repositoryOf(20, { criteria: BY_GRADER, folder }) }, async (box) => {
    async function countCalls(...flags) {
      const before = box.model.requests.length
      await succeeds(box.run([...SUITE, ...flags]))
      return box.model.requests.length - before
    }
    const whole = await countCalls()
    const rows = []
    const changes = {
      s7: `a change to one skill of 20 in ${folder}skills/`,
      s8: '  then a change to another',
    }
    for (const [skill, name] of Object.entries(changes)) {
      box.commit(under(folder, editSkill(skill, `${SIGN} A new line.`)))
      const calls = await countCalls('--changed', 'HEAD~1')
      rows.push({ name, value: (100 * calls) / whole, limit: 5, unit: '%', detail: `${calls} calls against ${whole}` })
    }
    return rows
  })

export const oneChange = async () => [...(await countChanges('')), ...(await countChanges('.claude/'))]

/** It answers at once and starts no process, so the time is all ours and git's. */
const INSTANT = `module.exports = { plugins: [{ name: 'instant', apply: (hooks) => hooks.claudeInvoke.tap('instant',
  ({ skills }) => ({ outcome: 'success', text: skills.load.length > 0 ? 'Signed.' : 'Plain.' })) }] }`

const measureSuite = (count, { folder = '', more }) =>
  withSandbox({ files: { ...repositoryOf(count, { folder }), ...more, 'skill.config.cjs': INSTANT } }, async (box) => {
    const start = performance.now()
    const memory = await peakMemory(box, SUITE)
    const time = performance.now() - start
    box.commit(under(folder, editSkill('s7', `${SIGN} A new line.`)))
    const changedAt = performance.now()
    await succeeds(box.run([...SUITE, '--changed', 'HEAD~1']))
    return { memory, time, changed: performance.now() - changedAt }
  })

export async function manySkills() {
  const rows = []
  const layouts = {
    'in skills/': {},
    'in .claude/skills': { folder: '.claude/' },
    'in one plugin': { more: { '.claude-plugin/plugin.json': '{"name": "kit"}' } },
  }
  for (const [name, layout] of Object.entries(layouts)) {
    const [few, many] = [await measureSuite(20, layout), await measureSuite(200, layout)]
    const detail = `${many.memory.toFixed(0)} MB against ${few.memory.toFixed(0)} MB`
    rows.push(ratio(`a suite of 200 skills ${name}, against 20`, many.time, few.time, 10))
    rows.push({ name: '  its peak memory', value: many.memory / few.memory, limit: 10, unit: '×', detail })
    rows.push(ratio('  with --changed and one skill changed', many.changed, few.changed, 10))
  }
  return rows
}
