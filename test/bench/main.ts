import { cpus } from 'node:os'
import { agents } from './agents.ts'
import * as chains from './chains.ts'
import { errorRates } from './error-rates.ts'
import * as evals from './evals.ts'
import * as fill from './fill.ts'
import { linear } from './growth.ts'
import * as pages from './pages.ts'
import { prepare } from './prepare.ts'
import { report } from './report.ts'
import * as scopes from './scopes.ts'
import * as skills from './skills.ts'
import * as suites from './suites.ts'
import { workers } from './workers.ts'

const BENCHMARKS = {
  ...scopes,
  agents,
  ...skills,
  ...evals,
  report,
  ...suites,
  errorRates,
  prepare,
  ...chains,
  ...pages,
  ...fill,
  linear,
  workers,
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS)
const unknown = chosen.find((name) => !BENCHMARKS[name])
if (unknown) throw new Error(`There is no benchmark "${unknown}". Use one of: ${Object.keys(BENCHMARKS).join(', ')}`)

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}. The model is scripted.\n`)
for (const name of chosen) {
  for (const { name: label, value, limit, least, unit = '', detail } of await BENCHMARKS[name]()) {
    // A target is the most that the value may be, or the least.
    const [target, isMissed] = [limit ?? least, value > limit || value < least]
    const met = least === undefined ? 'within' : 'reaches'
    const verdict = target === undefined ? '' : `${isMissed ? 'MISSES' : met} ${target}${unit}`
    const figure = `${value.toFixed({ '×': 2, '%': 1 }[unit] ?? 0)}${unit}`
    console.log(`${label.padEnd(56)} ${figure.padStart(7)}  ${verdict.padEnd(14)} ${detail ?? ''}`.trimEnd())
    if (isMissed) process.exitCode = 1
  }
}
