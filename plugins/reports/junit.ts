import type { EvalResults, RunResult, ScenarioResult, Summary } from '../../hooks/results-schema.ts'
import { verdictOf } from '../../lib/evals/results/runs.ts'
import { evidenceText, passesGate, reviewLines } from '../../lib/evals/results/wording.ts'
import { markup } from './markup.ts'

export interface Case {
  name: string
  problem?: { kind: 'failure' | 'error' | 'skipped'; message: string }
  /** What a reviewer decided. */
  output?: string
}

function problemOf(run: RunResult, id: string): Case['problem'] {
  const verdict = verdictOf(run, id)
  if (!verdict) return { kind: run.status === 'error' ? 'error' : 'skipped', message: run.detail }
  return verdict.passed ? undefined : { kind: 'failure', message: evidenceText(verdict) }
}

function reviewOf(run: RunResult, id: string): string | undefined {
  const verdict = verdictOf(run, id)
  return verdict?.review && evidenceText(verdict)
}

/** Only the runs with the skill are tests: a baseline that fails is good news. */
const casesOf = ({ criteria, runs }: ScenarioResult): Case[] =>
  runs
    .filter(({ arm }) => arm === 'skill')
    .flatMap((run) =>
      criteria.map(({ id, text }) => ({
        name: `${id}. ${text} (${run.label})`,
        problem: problemOf(run, id),
        output: reviewOf(run, id),
      })),
    )

function counts(cases: Case[]) {
  const of = (kind: string) => cases.filter(({ problem }) => problem?.kind === kind).length
  return markup`tests="${cases.length}" failures="${of('failure')}" errors="${of('error')}" skipped="${of('skipped')}"`
}

function verdictCase(summary: Summary): Case {
  const { verdict, reason } = summary
  const name = 'The skill is ready'
  const [output] = reviewLines(summary)
  if (passesGate(summary)) return { name, output }
  return { name, output, problem: { kind: verdict ? 'failure' : 'error', message: reason } }
}

const skippedCase = (name: string): Case => ({ name, problem: { kind: 'skipped', message: name } })

export function junitReport({ skill, scenarios, summary }: EvalResults): string {
  const suites = [
    ...scenarios.map((scenario) => ({ name: scenario.id, cases: casesOf(scenario) })),
    { name: 'verdict', cases: [verdictCase(summary), ...(summary.skipped ?? []).map(skippedCase)] },
  ]
  return junitDocument(skill.name, suites)
}

export function junitDocument(subject: string, suites: { name: string; cases: Case[] }[]): string {
  const body = suites.map(({ name, cases }) => {
    const tests = cases.map(({ name: title, problem, output }) => {
      const inner = problem && markup`<${problem.kind} message="${problem.message}"/>`
      const said = output && markup`<system-out>${output}</system-out>`
      return markup`    <testcase classname="${subject}.${name}" name="${title}">${inner}${said}</testcase>\n`
    })
    return markup`  <testsuite name="${name}" ${counts(cases)}>\n${tests}  </testsuite>\n`
  })
  const total = counts(suites.flatMap(({ cases }) => cases))
  return markup`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="${subject}" ${total}>\n${body}</testsuites>\n`
    .text
}
