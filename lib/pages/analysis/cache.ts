// The analysis that a skill's workspace keeps, with the fingerprint of what it was made from.

import { existsSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { messageOf } from '../../core/errors.ts'
import { mappingOf } from '../../core/mapping.ts'
import { violations } from '../../core/schema/violations.ts'
import { secretsOf } from '../../core/secrets/secrets.ts'
import { checkVersion, writeRecord } from '../../core/store/records.ts'
import { readTextFile } from '../../core/text/decode.ts'
import { parseJson } from '../../core/text/json.ts'
import { makeFolder, pageDir, readStored, writeStored } from '../workspace/workspace.ts'
import { type Analysis, analysisFormat, analysisSchema } from './analysis-schema.ts'

/** Models write `null` for what they leave out. */
const withoutNulls = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value ?? {}), (_, inner) => inner ?? undefined)

/** The value as an analysis, or what is wrong with it. */
export function toAnalysis(value: unknown, schema: { $id: string } = analysisSchema): Analysis | string {
  const analysis = withoutNulls(value)
  const faults = violations(schema, analysis).slice(0, 5)
  if (faults.length === 0) return analysis as Analysis
  return faults.map(({ message, hint }) => `${message} (${hint})`).join('; ')
}

/**
 * The analysis in a file, or what is wrong with it. In one that an agent has just written, an unknown field is a
 * mistake, and there may be a code fence around it. In one that was stored, such a field is a later release's.
 */
export async function readAnalysis(file: string, isFresh: boolean): Promise<Analysis | string> {
  let value: unknown
  try {
    value = await parseJson(readTextFile(file).replace(/^\s*```\w*\s*\n|\n```\s*$/g, '\n'))
  } catch (error) {
    return messageOf(error)
  }
  const version = mappingOf(value).format_version
  checkVersion(file, version, analysisFormat.version)
  return toAnalysis(value, isFresh || version === undefined ? analysisSchema : analysisFormat.schema)
}

export function openAnalysisCache(skill: string, ctx: Context) {
  const path = (name: string) => join(pageDir(skill, ctx), name)
  const file = path('analysis.json')
  return {
    file,
    promptFile: path('prompt.md'),
    logFile: path('analysis.jsonl'),
    stored: readStored('fingerprint.json', skill, ctx),
    save(analysis: Analysis, fingerprint: string | null): void {
      makeFolder(ctx, 'pages', skill)
      writeRecord(file, { format_version: analysisFormat.version, ...secretsOf(ctx).mask(analysis) })
      writeStored('fingerprint.json', skill, { fingerprint, state: 'analysed' }, ctx)
    },
    /** With the old one out of the way, any analysis that turns up was written after this request. */
    markRequested(fingerprint: string): void {
      if (existsSync(file)) renameSync(file, path('analysis.previous.json'))
      writeStored('fingerprint.json', skill, { fingerprint, state: 'requested' }, ctx)
    },
  }
}

export type AnalysisCache = ReturnType<typeof openAnalysisCache>
