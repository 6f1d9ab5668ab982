// Reads the page's data. A block may be absent: the file is still loading, or was cut short.

import {
  blockIds,
  type DiffBlock,
  type EvalBlock,
  type HomeBlock,
  type RunBlock,
  type Unreadable,
} from '../page-data.ts'

function parseBlock<Data>(id: string): Data | undefined {
  try {
    return JSON.parse(document.getElementById(id)?.textContent ?? '')
  } catch {
    return undefined
  }
}

const parsed = new Map<string, unknown>()

function readBlock<Data>(id: string): Data | undefined {
  if (parsed.get(id) === undefined) parsed.set(id, parseBlock(id))
  return parsed.get(id) as Data | undefined
}

export const home = readBlock(blockIds.home) as HomeBlock

export const suite = 'suite' in home ? home.suite : undefined

export const evalIds =
  'suite' in home
    ? home.suite.skills.flatMap(({ evals }) => evals.flatMap(({ run_id }) => run_id ?? []))
    : [home.evalId]

export const readEval = (evalId: string) => readBlock<EvalBlock>(blockIds.eval(evalId))
export const readDiff = (evalId: string) => readBlock<DiffBlock>(blockIds.diff(evalId))
export const readRun = (evalId: string, runId: string) => readBlock<RunBlock>(blockIds.run(evalId, runId))

/** For a search, which reads every run and should keep none. */
export const peekAtRun = (evalId: string, runId: string) => parseBlock<RunBlock>(blockIds.run(evalId, runId))

export const isLoading = () => document.readyState === 'loading'

/** Why a block of an eval is not there. */
export function whyAbsent(evalId: string): string {
  const fault = readBlock<Unreadable>(blockIds.fault(evalId))?.fault
  if (fault !== undefined) return `This could not be read when the report was written: ${fault}`
  return isLoading()
    ? 'This part of the file is still loading.'
    : 'This is not in the file, which may have been cut short.'
}
