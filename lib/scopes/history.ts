import { describeCall } from '../core/agent/run.ts'
import { describeCost } from '../core/agent/usage.ts'
import type { Context, Outcome } from '../core/context.ts'
import { columns, excerpt, plural, printable } from '../core/text/text.ts'
import { listChangedFiles } from './changes.ts'
import type { HistoryEntry, HistoryFields } from './output-schema.ts'
import { checkedScopePaths, pathFields, readStatus, requireScope } from './scope.ts'
import type { ScopeRecord } from './scope-schema.ts'
import { readTranscript } from './transcript.ts'

const indent = (text: string) => text.trimEnd().replace(/^(?=.)/gm, '  ')

function renderEntry(entry: HistoryEntry, worktree: string): string {
  if (entry.type === 'failure') return `Ended (${entry.outcome})${entry.text ? `: ${entry.text}` : ''}`
  if (entry.type === 'message') {
    const agent = entry.subagent ? 'Subagent' : 'Agent'
    return `${entry.role === 'user' ? 'User' : agent}:\n${indent(entry.text)}`
  }
  const { number, name, input, result, subagent } = entry
  const short = (text: string) => text.replaceAll(`${worktree}/`, '')
  const call = short(describeCall(name, input, 160 + worktree.length))
  const answer = result ? excerpt(short(result.text), 160) || '(no output)' : '(no result)'
  return `[${number}] ${subagent ? '(subagent) ' : ''}${call}\n    ${result?.failed ? 'failed: ' : ''}${answer}`
}

function renderFiles(files: HistoryFields['files_changed']): string {
  if (files === null) return 'Files changed: unknown, since there is no git worktree to compare'
  if (files.length === 0) return 'Files changed: none'
  const rows = files.map(({ change, path }) => [change, path])
  return `Files changed:\n${columns(rows, '  ')}`
}

function renderHistory(history: HistoryFields, { load, install = [], hide }: ScopeRecord['settings']): string {
  const { usage } = history
  const heading = [
    `Scope ${history.scope}: ${history.status}`,
    `Worktree: ${history.worktree}`,
    ...[...load, ...install].map(({ file }) => `Skill: ${file}`),
    ...(hide.length > 0 ? [`Installed skills hidden: ${hide.join(', ')}`] : []),
  ]
  const read = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
  const totals = [
    `${read} tokens in`,
    `${usage.output_tokens} out`,
    plural(usage.turns, 'turn'),
    `${(usage.duration_ms / 1000).toFixed(1)} s`,
  ]
  const sections = [
    heading.join('\n'),
    ...history.entries.map((entry) => renderEntry(entry, history.worktree)),
    renderFiles(history.files_changed),
    `Cost: ${describeCost(usage)} (${totals.join(', ')})`,
  ]
  return printable(sections.join('\n\n'))
}

/** Takes no lock, so that a run can be watched while it goes on. */
export async function showHistory(name: string, ctx: Context): Promise<Outcome<HistoryFields>> {
  const scope = requireScope(checkedScopePaths(name, ctx), ctx)
  const { usage, settings } = scope.record
  const fields: HistoryFields = {
    ...pathFields(scope),
    status: readStatus(scope),
    entries: await readTranscript(scope.transcript),
    files_changed: await listChangedFiles(scope),
    usage,
  }
  return { fields, text: renderHistory(fields, settings) }
}
