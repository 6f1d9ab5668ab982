import { roleOf, scenario, structured, useStandIn } from './evals.ts'
import { GRANT, sandbox, skillText } from './sandbox.ts'

export const SIGN = 'Always sign with the house signature.'

export const BY_CHECK = '1. [Outcome] The reply is signed.\n   - regex: Signed'
export const BY_GRADER = '1. [Outcome] The reply is signed.'

/** A skill under skills/, with one scenario whose prompt names it. */
export const skillFiles = (name, { body = SIGN, criteria = BY_CHECK, more } = {}) => ({
  [`skills/${name}/SKILL.md`]: skillText(name, body, `Writes ${name} notes. Use when asked for one.`),
  [`skills/${name}/evals/note.md`]: scenario(criteria, { prompt: `Write the ${name} note.`, more }),
})

export const editSkill = (name, body) => ({
  [`skills/${name}/SKILL.md`]: skillFiles(name, { body })[`skills/${name}/SKILL.md`],
})

export const signer = ({ text }) => (text.includes(SIGN) ? 'Signed.' : 'Plain.')

export function gradeSignature({ text }) {
  const source = /(#\d+) Agent\n +Signed/.exec(text)?.[1]
  const verdict = source ? { verdict: 'PASS', source, quote: 'Signed' } : { verdict: 'FAIL' }
  return structured({ criteria: [{ id: '1', reason: 'Looked.', ...verdict }], phases: [] })
}

/** A repository of skills. The agent is the stand-in, unless `realCli` is set. */
export async function suiteBox(t, files, { config, realCli, ...parts } = {}) {
  const roles = { runner: signer, grader: gradeSignature, ...parts }
  const box = await sandbox(t, { files, script: (request) => roles[roleOf(request)](request) })
  if (!realCli) useStandIn(box, config)
  return Object.assign(box, {
    roles,
    /** Runs a suite. `runs` and `graders` are the conversations that the model saw it start. */
    async suite(args = [], options) {
      const before = box.model.requests.length
      const result = await box.json(['suite', '--yes', ...GRANT, ...args], options)
      const started = box.model.requests.slice(before).filter(({ step }) => step === 0)
      const of = (role) => started.filter((request) => roleOf(request) === role)
      const skills = Object.fromEntries(result.json.suite?.skills.map((skill) => [skill.name, skill]) ?? [])
      return { ...result, skills, runs: of('runner'), graders: of('grader'), personas: of('persona') }
    },
  })
}

export const statusesOf = ({ skills }) =>
  Object.fromEntries(Object.entries(skills).map(([name, { status }]) => [name, status]))

/** The skills whose scenarios reached the model. */
export const namesRun = ({ runs }) => [...new Set(runs.map(({ text }) => /Write the (\S+) note/.exec(text)[1]))].sort()
