import type { Draft, ReadOptions } from './scenario.ts'

/** skill-creator's evals.json, in the variants that people have. Its parser is loaded only when there is such a file. */
export const readEvalsJson = async (file: string, options: ReadOptions): Promise<Draft[]> =>
  (await import('./evals-json/read.ts')).readCases(file, options)
