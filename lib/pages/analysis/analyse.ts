import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { AgentOptions, AgentRequest, AgentResult } from '../../../hooks/agent.ts'
import type { Page } from '../../../hooks/page-schema.ts'
import { needOf } from '../../core/agent/outcome.ts'
import { prepareRequest } from '../../core/agent/request.ts'
import { runRequest } from '../../core/agent/run.ts'
import { toUsage, type Usage } from '../../core/agent/usage.ts'
import type { Context } from '../../core/context.ts'
import { writeAtomic } from '../../core/files/write.ts'
import type { Need } from '../../core/next.ts'
import { secretsOf } from '../../core/secrets/secrets.ts'
import { sha256 } from '../../core/sha256.ts'
import type { CodeSource } from '../sources/code.ts'
import { openGaps } from '../sources/merge.ts'
import type { Source } from '../sources/page.ts'
import { makeFolder } from '../workspace/workspace.ts'
import { type Analysis, analysisShape } from './analysis-schema.ts'
import { type AnalysisCache, openAnalysisCache, readAnalysis, toAnalysis } from './cache.ts'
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
  source?: Source<Analysis>
  from: 'parser' | 'model' | 'agent' | 'cache' | 'replay'
  need?: Need
  failure?: string
  usage?: Usage
}

async function replay(file: string, cache: AnalysisCache): Promise<Analysed> {
  const analysis = existsSync(file) ? await readAnalysis(file, false) : 'there is no such file'
  if (typeof analysis === 'string')
    return { from: 'parser', failure: `The recorded analysis ${file} cannot be used: ${analysis}` }
  // A recording does not replace an analysis that was paid for.
  if (!existsSync(cache.file) || cache.stored?.fingerprint === null) cache.save(analysis, null)
  return { source: { reading: analysis, fingerprint: sha256(JSON.stringify(analysis)) }, from: 'replay' }
}

/** Leaves the analysis to the agent that called the command. */
const askCaller = ({ promptFile, file }: AnalysisCache, reason: string): Analysed => ({
  from: 'parser',
  need: { action: 'analyse', need: 'analysis', reason, prompt: promptFile, write: file },
})

function analysisIn({ outcome, error, answer }: AgentResult): Analysis | string {
  if (outcome !== 'success') return error ?? outcome
  return answer === undefined ? 'the model gave no structured answer' : toAnalysis(answer)
}

async function askModel(request: AgentRequest, fingerprint: string, analyst: Analyst, ctx: Context): Promise<Analysed> {
  if (analyst.halt) return { from: 'parser', need: analyst.halt }
  rmSync(request.logFile ?? '', { force: true })
  const result = await runRequest(request, ctx, false)
  const usage = toUsage(result.usage)
  const need = needOf(result, ctx.agent)
  if (need) {
    if (need.need === 'limit') need.reason += ' Do not analyse the page by hand: wait, and run this again.'
    analyst.halt ??= need
    return { from: 'parser', need, usage }
  }
  const analysis = analysisIn(result)
  if (typeof analysis === 'string') return { from: 'parser', failure: `The analysis failed: ${analysis}`, usage }
  return { source: { reading: analysis, fingerprint }, from: 'model', usage }
}

/**
 * Gets what the parser could not: from an earlier run if that still holds, else from a model or the calling agent.
 * `page` is what is known without an analysis.
 */
export async function analyse(code: CodeSource, page: Page, analyst: Analyst, ctx: Context): Promise<Analysed> {
  const { analyzer } = analyst
  const { skill } = page
  if (analyzer === 'static') return { from: 'parser' }
  const cache = openAnalysisCache(skill, ctx)
  if (analyzer === 'replay') return replay(join(analyst.replayDir ?? '', `${skill}.json`), cache)
  const isOptional = analyzer === 'auto' && openGaps(page, code.reading).length === 0
  if (isOptional && !cache.stored) return { from: 'parser' }

  const options: AgentOptions = {
    purpose: 'analysis',
    prompt: promptFor(code),
    schema: analysisShape,
    logFile: cache.logFile,
    timeoutSeconds: analyst.timeout,
    access: 'read-only',
    denyRead: ['**/.env*'],
  }
  const request = await prepareRequest(options, ctx)
  const fingerprint = sha256(JSON.stringify([request.prompt, request.schema, code.slice.files]))
  const wasRequested = cache.stored?.state === 'requested'
  const isCurrent = cache.stored?.fingerprint === fingerprint && existsSync(cache.file)
  const earlier = isCurrent ? await readAnalysis(cache.file, wasRequested) : undefined
  if (typeof earlier === 'object') {
    if (wasRequested) cache.save(earlier, fingerprint)
    return { source: { reading: earlier, fingerprint }, from: wasRequested ? 'agent' : 'cache' }
  }
  if (isOptional) return { from: 'parser' }

  makeFolder(ctx, 'pages', skill)
  // The app's code may hold a key, which neither the model nor the committed prompt needs.
  const prompt = secretsOf(ctx).mask(request.prompt)
  writeAtomic(cache.promptFile, prompt)
  if (earlier !== undefined && (analyzer === 'file' || wasRequested))
    return askCaller(cache, `${cache.file} cannot be used: ${earlier}.`)
  const asked = analyzer === 'file' ? undefined : await askModel({ ...request, prompt }, fingerprint, analyst, ctx)
  if (asked?.source) cache.save(asked.source.reading, fingerprint)
  const hasNoAgent = asked?.need?.need === 'claude'
  if (asked && !hasNoAgent) return asked
  cache.markRequested(fingerprint)
  return askCaller(cache, `${asked?.need?.reason ?? ''} The page ${code.route.route} needs an analysis.`.trim())
}
