import type { SuiteResults, SuiteSkill } from '../../hooks/suite-schema.ts'
import { describeColumn, isFailing } from '../../lib/suites/wording.ts'
import { type Case, junitDocument } from './junit.ts'

const PROBLEMS = { passed: undefined, failed: 'failure', unfinished: 'error', error: 'error' } as const

/** A test for the skill as a whole, which validation can fail, and one for each of its evals. */
function casesOf(skill: SuiteSkill): Case[] {
  const notRun = skill.status === 'passed' ? undefined : 'skipped'
  const kind = isFailing(skill) ? 'failure' : notRun
  const evals = skill.evals.map((one): Case => {
    const own = PROBLEMS[one.status]
    return { name: `It is ready on ${describeColumn(one)}`, problem: own && { kind: own, message: one.detail } }
  })
  return [{ name: 'The skill passes', problem: kind && { kind, message: skill.detail } }, ...evals]
}

export const suiteJunitReport = ({ skills }: SuiteResults) =>
  junitDocument(
    'skills',
    skills.map((skill) => ({ name: skill.place, cases: casesOf(skill) })),
  )
