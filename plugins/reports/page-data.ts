// What the HTML report holds for its script. Each of these is a block of JSON that is parsed only when it is needed.

import type { SkillChange, Trend } from '../../hooks/eval.ts'
import type { EvalResults } from '../../hooks/results-schema.ts'
import type { SuiteResults } from '../../hooks/suite-schema.ts'

export interface Span {
  start: number
  end: number
}

/** A text that may be too long for the page. Whatever lies between its pieces was left out. */
export interface KeptText {
  length: number
  pieces: { start: number; text: string }[]
}

/** A transcript entry or a file. */
export interface RunPart {
  kind: 'user' | 'agent' | 'tool' | 'file'
  title: string
  entry?: number
  file?: string
  /** Why it has no text. */
  note: string
  text: KeptText
  /** By criterion, where the verdict's quote stands in the text. */
  quotes: Record<string, Span>
}

export interface RunBlock {
  /** The eval or shard that holds the run. */
  evalId: string
  /** By criterion, what a review of the verdict must name. */
  fingerprints: Record<string, string | undefined>
  parts: RunPart[]
  /** What is missing from `parts`, and why. */
  notes: string[]
}

export interface EvalBlock {
  /** Without the runs' lists of files, phases and references, which `conduct` sums up. */
  results: EvalResults
  /** For each scenario, in order. The rows have a title, and then a cell for each arm. */
  conduct: { rows: string[][]; divergences: string[] }[]
  trend: Trend
}

/** Why some blocks of an eval could not be made. */
export interface Unreadable {
  fault: string
}

export type DiffBlock = SkillChange[]

export type HomeBlock = { suite: SuiteResults } | { evalId: string }

export const blockIds = {
  home: 'home',
  eval: (evalId: string) => `eval-${evalId}`,
  fault: (evalId: string) => `fault-${evalId}`,
  diff: (evalId: string) => `diff-${evalId}`,
  run: (evalId: string, runId: string) => `run-${evalId}-${runId}`,
}
