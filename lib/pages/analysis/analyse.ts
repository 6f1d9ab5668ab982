import { existsSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { AgentRequest } from '../../../hooks/agent.ts'
import { needOf } from '../../core/agent/outcome.ts'
import { prepareRequest } from '../../core/agent/request.ts'
import { runRequest } from '../../core/agent/run.ts'
import { toUsage, type Usage } from '../../core/agent/usage.ts'
import type { Context } from '../../core/context.ts'
import { messageOf } from '../../core/errors.ts'
import { writeAtomic } from '../../core/files/write.ts'
import { mappingOf } from '../../core/mapping.ts'
import type { Need } from '../../core/next.ts'
import { violations } from '../../core/schema/violations.ts'
import { secretsOf } from '../../core/secrets/secrets.ts'
import { sha256 } from '../../core/sha256.ts'
import { checkVersion, readRecord, writeRecord } from '../../core/store/records.ts'
import { readTextFile } from '../../core/text/decode.ts'
import { parseJson } from '../../core/text/json.ts'
import type { Parsed } from '../sources/code.ts'
import { makeFolder, pageDir } from '../workspace/workspace.ts'
import { type Fingerprint, fingerprintFormat } from '../workspace/workspace-schema.ts'
import { type Analysis, analysisSchema, analysisShape } from './analysis-schema.ts'
import { promptFor } from './prompt.ts'

export type Analyzer = 'auto' | 'static' | 'claude' | 'file' | 'replay'

/** One command's analyses. */
export interface Analyst {
  analyzer: Analyzer
  replayDir?: string
  timeout?: number
  /** With --all, a page with no sign of a form is not worth an analysis, whatever the analyzer. */
  isSweep: boolean
  /** Why no model can be asked, once one route has found out. */
  halt?: Need
}

export interface Analysed {
  analysis?: Analysis
  from: 'parser' | 'model' | 'agent' | 'cache' | 'replay'
  need?: Need
  failure?: string
  usage?: Usage
}

/** Models write `null` for what they leave out. */
const withoutNulls = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value ?? {}), (_, inner) => inner ?? undefined)

function checked(value: unknown): Analysis | string {
  const analysis = withoutNulls(value)
  const faults = violations(analysisSchema, analysis).slice(0, 5)
  return faults.length === 0
    ? (analysis as Analysis)
    : faults.map(({ message, hint }) => `${message} (${hint})`).join('; ')
}

/** The analysis in a file, or what is wrong with it. An agent may have left a code fence around it. */
async function readAnalysis(file: string): Promise<Analysis | string> {
  let value: unknown
  try {
    value = await parseJson(readTextFile(file).replace(/^\s*```\w*\s*\n|\n```\s*$/g, '\n'))
  } catch (error) {
    return messageOf(error)
  }
  checkVersion(file, mappingOf(value).format_version, 1)
  return checked(value)
}

function openShelf(skill: string, ctx: Context) {
  const path = (name: string) => join(pageDir(skill, ctx), name)
  const [file, prompt] = [path('analysis.json'), path('prompt.md')]
  const mark = (fingerprint: string | null, state: Fingerprint['state']) =>
    writeRecord(path('fingerprint.json'), { format_version: 1, fingerprint, state })
  return {
    file,
    prompt,
    log: path('analysis.jsonl'),
    stored: readRecord(path('fingerprint.json'), fingerprintFormat),
    keep(analysis: Analysis, fingerprint: string | null): void {
      makeFolder(ctx, 'pages', skill)
      writeRecord(file, { format_version: 1, ...secretsOf(ctx).mask(analysis) })
      mark(fingerprint, 'analysed')
    },
    /** With the old one out of the way, any analysis that turns up was written after this request. */
    request(fingerprint: string): void {
      if (existsSync(file)) renameSync(file, path('analysis.previous.json'))
      mark(fingerprint, 'requested')
    },
  }
}

type Shelf = ReturnType<typeof openShelf>

async function replay(skill: string, dir: string, shelf: Shelf): Promise<Analysed> {
  const file = join(dir, `${skill}.json`)
  const analysis = existsSync(file) ? await readAnalysis(file) : 'there is no such file'
  if (typeof analysis === 'string')
    return { from: 'parser', failure: `The recorded analysis ${file} cannot be used: ${analysis}` }
  // One that was paid for stays.
  if (!existsSync(shelf.file) || shelf.stored?.fingerprint === null) shelf.keep(analysis, null)
  return { analysis, from: 'replay' }
}

const handOver = ({ prompt, file }: Shelf, reason: string): Analysed => ({
  from: 'parser',
  need: { action: 'analyse', need: 'analysis', reason, prompt, write: file },
})

async function askModel(request: AgentRequest, analyst: Analyst, ctx: Context): Promise<Analysed> {
  if (analyst.halt) return { from: 'parser', need: analyst.halt }
  rmSync(request.logFile ?? '', { force: true })
  const result = await runRequest(request, ctx, false)
  const usage = toUsage(result.usage)
  const need = needOf(result, ctx.agent)
  if (need?.need === 'limit') need.reason += ' Do not analyse the page by hand: wait, and run this again.'
  if (need) analyst.halt ??= need
  if (need) return { from: 'parser', need, usage }
  const analysis =
    result.outcome !== 'success'
      ? (result.error ?? result.outcome)
      : result.answer === undefined
        ? 'the model gave no structured answer'
        : checked(result.answer)
  return typeof analysis === 'string'
    ? { from: 'parser', failure: `The analysis failed: ${analysis}`, usage }
    : { analysis, from: 'model', usage }
}

/** Gets what the parser could not: from an earlier run if that still holds, else from a model or the calling agent. */
export async function analyse(parsed: Parsed, skill: string, analyst: Analyst, ctx: Context): Promise<Analysed> {
  const { analyzer } = analyst
  if (analyzer === 'static') return { from: 'parser' }
  const shelf = openShelf(skill, ctx)
  if (analyzer === 'replay') return replay(skill, analyst.replayDir ?? '', shelf)
  const isOptional = analyzer === 'auto' && !parsed.reading.unresolved?.length
  if (isOptional && !shelf.stored) return { from: 'parser' }

  const options = {
    purpose: 'analysis',
    prompt: promptFor(parsed),
    schema: analysisShape,
    logFile: shelf.log,
    timeoutSeconds: analyst.timeout,
  }
  const request = await prepareRequest({ ...options, access: 'read-only', disallowedTools: ['Read(**/.env*)'] }, ctx)
  const fingerprint = sha256(JSON.stringify([request.prompt, request.schema, parsed.slice.files]))
  const isCurrent = shelf.stored?.fingerprint === fingerprint
  const earlier = isCurrent && existsSync(shelf.file) ? await readAnalysis(shelf.file) : undefined
  if (typeof earlier === 'object') {
    if (shelf.stored?.state === 'analysed') return { analysis: earlier, from: 'cache' }
    shelf.keep(earlier, fingerprint)
    return { analysis: earlier, from: 'agent' }
  }
  if (isOptional) return { from: 'parser' }

  makeFolder(ctx, 'pages', skill)
  // The app's code may hold a key, which neither the model nor the committed prompt needs.
  const prompt = secretsOf(ctx).mask(request.prompt)
  writeAtomic(shelf.prompt, prompt)
  if (earlier !== undefined && (analyzer === 'file' || shelf.stored?.state === 'requested'))
    return handOver(shelf, `${shelf.file} cannot be used: ${earlier}.`)
  const asked = analyzer === 'file' ? undefined : await askModel({ ...request, prompt }, analyst, ctx)
  if (asked?.analysis) shelf.keep(asked.analysis, fingerprint)
  if (asked && asked.need?.need !== 'claude') return asked
  shelf.request(fingerprint)
  return handOver(shelf, `${asked?.need?.reason ?? ''} The page ${parsed.route.route} needs an analysis.`.trim())
}
