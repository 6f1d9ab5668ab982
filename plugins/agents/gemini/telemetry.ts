// Gemini CLI takes an answer that was cut off for a whole one. Only its telemetry says why a reply ended.

import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { statOf } from '../../../lib/core/files/paths.ts'
import { mappingOf } from '../../../lib/core/mapping.ts'
import type { Room } from '../common/adapter.ts'
import { readUserSettings } from './settings.ts'

const REASON = '"finish_reasons": ['

/** Has it write its telemetry to a file of the run's, unless the user sends theirs somewhere already. */
export function watchTelemetry({ user, dir }: Room) {
  const file = join(dir, 'telemetry.log')
  const isUsers =
    mappingOf(readUserSettings(user).telemetry).enabled || /^(?:true|1)$/.test(user.env.GEMINI_TELEMETRY_ENABLED ?? '')
  const env = {
    GEMINI_TELEMETRY_ENABLED: 'true',
    GEMINI_TELEMETRY_TARGET: 'local',
    GEMINI_TELEMETRY_OUTFILE: file,
    GEMINI_TELEMETRY_LOG_PROMPTS: 'false',
  }

  /** Why the model's last reply ended, such as `stop` or `length`; empty if that is not known. */
  function takeLastReason(): string {
    if (!statOf(file)) return ''
    const log = readFileSync(file)
    rmSync(file)
    const at = log.lastIndexOf(REASON)
    return at < 0 ? '' : (/^\s*"(\w+)"/.exec(log.toString('utf8', at + REASON.length, at + 100))?.[1] ?? '')
  }

  return { env: isUsers ? {} : env, takeLastReason }
}
