import type { DoctorCheck } from '../../../hooks/inventory.ts'
import { shellIn } from '../../../lib/core/process/git.ts'

/** `git worktree remove` learned to override a lock in this release. */
const OLDEST = '2.20'

/** From this release on, a run's `git config --global` can be kept from the user's file. */
const OLDEST_FOR_PRIVATE = '2.32'

export async function checkGit(): Promise<DoctorCheck> {
  const $ = shellIn('/')
  const { stdout } = await $`git --version`.catch(() => ({ stdout: '' }))
  const hint = `Install git ${OLDEST_FOR_PRIVATE} or newer.`
  if (stdout === '') return { name: 'git', status: 'error', message: 'git was not found on PATH', hint }
  const version = /\b\d+\.\d+/.exec(stdout)?.[0] ?? '0'
  const isBefore = (oldest: string) => version.localeCompare(oldest, 'en', { numeric: true }) < 0
  if (isBefore(OLDEST)) return { name: 'git', status: 'error', message: `${stdout.trim()} is too old`, hint }
  if (isBefore(OLDEST_FOR_PRIVATE))
    return { name: 'git', status: 'warning', message: `${stdout.trim()} is too old to keep runs private`, hint }
  return { name: 'git', status: 'ok', message: stdout.trim() }
}
