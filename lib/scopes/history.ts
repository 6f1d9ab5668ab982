import type { Context, Outcome } from '../core/context.ts'
import { changedFiles } from './changes.ts'
import { renderHistory } from './history-text.ts'
import type { HistoryFields } from './output-schema.ts'
import { checkedPlace, placeFields, requireScope, statusOf } from './scope.ts'
import { readTranscript } from './transcript.ts'

/** Takes no lock, so that a run can be watched while it goes on. */
export async function showHistory(name: string, ctx: Context): Promise<Outcome<HistoryFields>> {
  const scope = requireScope(checkedPlace(name, ctx), ctx)
  const { ref, prepared_files, usage, settings } = scope.record
  const fields: HistoryFields = {
    ...placeFields(scope),
    status: statusOf(scope),
    entries: await readTranscript(scope.transcript),
    files_changed: await changedFiles(scope.worktree, ref, prepared_files),
    usage,
  }
  return { fields, text: renderHistory(fields, settings) }
}
