// A config is code. Anybody can leave one in a shared folder such as /tmp, above the place where a command runs.

import { lstatSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { UserError } from '../errors.ts'
import { findProgram, isInside, realPath, statOf } from '../files/paths.ts'
import { environment } from '../surroundings.ts'

/**
 * The owner of `workDir` counts, since the user chose to work there. In a CI container that is often another user
 * than the one who runs the command.
 */
function trustedOwners(workDir: string): (number | undefined)[] {
  const me = process.geteuid?.()
  const behindSudo = me === 0 ? Number(environment().SUDO_UID) : undefined
  return [0, me, behindSudo, statOf(workDir)?.uid]
}

/** Whether the user has told git to trust this folder. Outside a repository, git reads only the user's own settings. */
async function isSafeDirectory(dir: string): Promise<boolean> {
  if (!findProgram('git')) return false
  const { shellIn } = await import('../process/git.ts')
  const $ = shellIn('/', { nothrow: true })
  const { stdout } = await $`git config --path --null --get-all safe.directory`
  const entries = stdout.split('\0').slice(0, -1)
  // An empty entry takes back those before it.
  return entries.slice(entries.lastIndexOf('') + 1).some((entry) => {
    if (entry === '*') return true
    return entry.endsWith('/*') ? isInside(realPath(dirname(entry)), dir) : realPath(entry) === dir
  })
}

/** Refuses a config that was found, and not named, if a stranger owns it or the link to it. */
export async function checkOwner(file: string, workDir: string): Promise<void> {
  const trusted = trustedOwners(workDir)
  const stranger = [lstatSync(file).uid, statSync(file).uid].find((owner) => !trusted.includes(owner))
  if (stranger === undefined || (await isSafeDirectory(realPath(dirname(file))))) return
  throw new UserError('config.untrusted', `${file} belongs to another user (id ${stranger}), so it was not run`, {
    hint: "Add --no-config to go on without it. If you trust it, name it with --config, or add its folder to git's safe.directory.",
  })
}
