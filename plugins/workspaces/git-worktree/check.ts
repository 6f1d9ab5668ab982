import type { DoctorCheck } from '../../../hooks/inventory.ts'
import { shellIn } from '../../../lib/core/process/git.ts'

/** `git worktree remove` learned to override a lock in this release. */
const OLDEST = [2, 20] as const

export async function checkGit(): Promise<DoctorCheck> {
  const $ = shellIn('/')
  const { stdout } = await $`git --version`.catch(() => ({ stdout: '' }))
  const hint = `Install git ${OLDEST.join('.')} or newer.`
  if (stdout === '') return { name: 'git', status: 'error', message: 'git was not found on PATH', hint }
  const [major = 0, minor = 0] = stdout.match(/\d+/g)?.map(Number) ?? []
  const isTooOld = major === OLDEST[0] ? minor < OLDEST[1] : major < OLDEST[0]
  if (isTooOld) return { name: 'git', status: 'error', message: `${stdout.trim()} is too old`, hint }
  return { name: 'git', status: 'ok', message: stdout.trim() }
}
