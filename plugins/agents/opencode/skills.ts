// OpenCode lists every skill that it finds, even one that it is told to deny. So its list proves that a copy was hidden
// only if the copy is out of its sight, as one in the user's home is.

import type { Environment } from '../../../hooks/plugin.ts'
import { COMMAND_NOT_FOUND } from '../../../lib/core/process/environment.ts'
import { parseOrUndefined } from '../../../lib/core/text/json.ts'
import type { Room } from '../common/adapter.ts'
import { recordsOf, textOf } from '../common/fields.ts'
import { findLeak, isOffered, type Listed } from '../common/skill-copies.ts'
import type { Tally } from '../common/tally.ts'

/** `undefined` if it gives no list. */
async function listSkills({ ask }: Room, env: Environment, tally: Tally): Promise<Required<Listed>[] | undefined> {
  const { exitCode, stdout, stderr } = await ask(['debug', 'skill'], env)
  if (exitCode === COMMAND_NOT_FOUND) tally.verdict = { outcome: 'not-installed', error: stderr.trim() }
  const printed = parseOrUndefined(stdout)
  if (!Array.isArray(printed)) return void tally.notes.add('had skills that OpenCode did not list when it was asked')
  // It keeps a skill with no description from its model.
  const described = recordsOf(printed).filter(({ description }) => description)
  return described.map(({ name, location }) => ({ name: textOf(name), file: textOf(location) }))
}

/** Has `install` add the run's own skills, and gives the tally those that the model will be offered, if that is sure. */
export async function installAndCheck(install: () => void, room: Room, env: Environment, tally: Tally): Promise<void> {
  const { request, hidden, offered } = room
  // It lists only one skill of a name, chosen by chance, so ours could mask a copy that the run would then get.
  const before = offered.length > 0 ? await listSkills(room, env, tally) : undefined
  const rivals = before?.filter(({ name }) => isOffered({ name }, offered)) ?? []
  tally.verdict ??= findLeak(rivals, hidden, offered)
  install()
  const found = tally.verdict ? undefined : await listSkills(room, env, tally)
  if (!found) return
  const denied = found.filter(({ name }) => hidden.includes(name) && !isOffered({ name }, offered))
  // The project's copy of the very text that is attached gives nothing away.
  const doubtful = denied.find((copy) => !isOffered(copy, request.skills.load))
  if (!doubtful) return tally.noteListing(found.filter((skill) => !denied.includes(skill)))
  const place = doubtful.file.replace(`${request.cwd}/`, '')
  tally.notes.add(`was denied the skill at ${place}, but OpenCode cannot confirm that it was hidden. Move it away`)
}
