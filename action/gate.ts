// Runs the suite, or only validation, and turns the answer into annotations, a summary and an exit code.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import type { CommandResult } from '../hooks/inventory.ts'
import type { SuiteResults } from '../hooks/suite-schema.ts'
import { plural } from '../lib/core/text/text.ts'
import { findingAnnotation } from '../lib/skills/check/findings-text.ts'
import type { ReportedFinding, ValidateFields } from '../lib/skills/output-schema.ts'
import { isFailing } from '../lib/suites/wording.ts'
import { markdownList, quoted } from '../plugins/reports/suite-summary.ts'
import { checkCheckout, findBase, whyOnlyValidation } from './event.ts'
import { annotate, linesOf, print, readName, setOutput, variable, withCommandsStopped } from './runner.ts'

/** GitHub shows only the first few of each level. */
const MAX_ANNOTATIONS = 50

/** Through these, whatever a scenario runs could change the job's later steps. */
const RUNNER_FILES = ['GITHUB_ENV', 'GITHUB_OUTPUT', 'GITHUB_PATH', 'GITHUB_STATE', 'GITHUB_STEP_SUMMARY']

type Answer = CommandResult &
  Partial<ValidateFields> & { suite?: SuiteResults | null; reports?: Record<string, string> }

interface Verdict {
  result: 'passed' | 'failed' | 'stopped' | 'validated'
  summary: string[]
  findings: ReportedFinding[]
}

function runSkillWriter(args: string[]): Promise<Answer> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !RUNNER_FILES.includes(name)))
  const words = [join(dirname(process.argv[1] ?? ''), 'skill-writer.cjs'), ...args, '--json', '--']
  return withCommandsStopped(async () => {
    const child = spawn(process.execPath, [...words, ...linesOf('SKILLWRIGHT_PATHS')], { env, stdio: 'pipe' })
    child.stdin.end()
    // On our stdout, so that it stays between the two commands.
    child.stderr.on('data', print)
    // A job that is cancelled still cleans up, and keeps what has finished.
    for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal))
    const [stdout, [code, signal]] = await Promise.all([text(child.stdout), once(child, 'close')])
    if (stdout.trim() !== '') return JSON.parse(stdout)
    const message = `skill-writer ended with ${signal ?? `the exit code ${code}`}, and gave no answer`
    return { ok: false, command: '', error: { code: 'internal', message, hint: 'The log may say why.' } }
  })
}

/** A line is a flag and, after the first space, its value. */
const readFlags = () => linesOf('SKILLWRIGHT_FLAGS').map((line) => line.replace(/^(--[a-z-]+) +/, '$1='))

function describeStop({ next, error }: Answer): string | undefined {
  return next ? `${next.reason} ${next.ask}` : error && `${error.message}. ${error.hint}`
}

async function validate(why: string): Promise<Verdict> {
  const answer = await runSkillWriter(['validate', '--no-config', ...readFlags().filter((flag) => flag === '--strict')])
  if (!answer.results) return stopped(answer)
  const findings = answer.results.flatMap((result) => result.findings)
  const counts = `${plural(answer.errors ?? 0, 'error')}, ${plural(answer.warnings ?? 0, 'warning')}`
  const note = `No scenario was run, so nothing shows that the skills work. ${why} To run them, read the change and push it to a branch of this repository.`
  annotate('notice', note)
  const errors = findings.filter(({ severity }) => severity === 'error')
  const summary = [
    `### Skills: ${answer.ok ? 'only validated' : 'not passed'}`,
    `${plural(answer.results.length, 'skill')}, validated without the repository's config: ${counts}.`,
    note,
    ...markdownList(
      'Errors from validation',
      errors.map(({ message }) => quoted(message)),
    ),
  ]
  return { result: answer.ok ? 'validated' : 'failed', summary, findings }
}

function stopped(answer: Answer, rest: string[] = [], findings: ReportedFinding[] = []): Verdict {
  const why = describeStop(answer) ?? 'It gave no results. Leave out a flag such as --check-suite.'
  annotate('error', why)
  return {
    result: 'stopped',
    summary: ['### Skills: the check could not finish', quoted(why, 1000), ...rest],
    findings,
  }
}

/** The skills that the change touches come first, and each that fails has a finding of its own. */
function listFindings({ skills }: SuiteResults): ReportedFinding[] {
  const isTouched = (skill: SuiteResults['skills'][number]) => Number(skill.touched_by.length > 0)
  const failures = skills.filter(isFailing).map(({ path, detail }): ReportedFinding => {
    return {
      rule: 'suite',
      severity: 'error',
      message: detail,
      file: path,
      line: 1,
      column: null,
      hint: '',
      fixable: false,
    }
  })
  return [...failures, ...skills.toSorted((a, b) => isTouched(b) - isTouched(a)).flatMap(({ findings }) => findings)]
}

async function runSuite(out: string): Promise<Verdict> {
  const base = findBase()
  const changed = base === undefined ? [] : [`--changed=${base}`]
  const answer = await runSkillWriter(['suite', '--yes', `--out=${out}`, ...changed, ...readFlags()])
  const { suite, reports = {} } = answer
  if (!suite) return stopped(answer)
  setOutput('ran', String(suite.runs > 0))
  setOutput('reports', join(out, '_suites/reports'))
  // A config may have switched the reports off.
  const summary = [reports.summary ? readFileSync(reports.summary, 'utf8').trim() : suite.reason]
  const findings = listFindings(suite)
  if (describeStop(answer)) return stopped(answer, summary, findings)
  return { result: answer.ok ? 'passed' : 'failed', summary, findings }
}

export async function runGate(): Promise<void> {
  const out = join(variable('RUNNER_TEMP'), 'skillwright', readName())
  checkCheckout()
  const why = whyOnlyValidation()
  const { result, summary, findings } = await (why ? validate(why) : runSuite(out))
  for (const level of ['error', 'warning']) {
    for (const finding of findings.filter(({ severity }) => severity === level).slice(0, MAX_ANNOTATIONS))
      print(`${findingAnnotation(finding, variable('GITHUB_WORKSPACE'))}\n`)
  }
  const page = `${summary.join('\n\n')}\n`
  await withCommandsStopped(async () => print(page))
  appendFileSync(variable('GITHUB_STEP_SUMMARY'), page)
  mkdirSync(out, { recursive: true })
  writeFileSync(join(out, 'summary.md'), page)
  setOutput('summary', join(out, 'summary.md'))
  setOutput('result', result)
  if (result === 'failed' || result === 'stopped') process.exitCode = 1
}
