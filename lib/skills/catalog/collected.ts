import { basename, dirname, relative } from 'node:path'
import type { Context } from '../../core/context.ts'
import { groupBy } from '../../core/lookups.ts'
import { hostFolderOf } from '../collection/left-out.ts'
import { areCopies, findCollection } from '../collection/search.ts'
import { loadSkill } from '../read/load.ts'
import type { Installed } from './installed.ts'
import { readAs } from './read-as.ts'
import { OWN_VIEW } from './view.ts'

/** The repository's own skills. They outrank every installed one, which is at best a copy, but not each other. */
export async function readCollection(rank: number, ctx: Context): Promise<Installed[]> {
  const entries = (await findCollection(ctx)).map(({ path, fault }): Installed => {
    const subject = { skill: loadSkill(path), placeName: basename(fault ? path : dirname(path)), isCommand: false }
    const read = readAs(OWN_VIEW, subject, fault ? [fault.message] : [])
    const file = relative(ctx.root, path)
    return { ...read, source: 'project', rank, file, isCommand: false, shadows: [], inCollection: true }
  })
  return [...groupBy(entries, ({ name }) => name).values()].flatMap((group) => {
    const distinct: Installed[] = []
    // What is in a host's own folder was installed from the others, though it may be out of date.
    const isInstalled = ({ skill }: Installed) => hostFolderOf(skill.path, ctx.root) !== undefined
    for (const entry of group.sort((a, b) => Number(isInstalled(a)) - Number(isInstalled(b)))) {
      const original = distinct.find(({ skill }) => isInstalled(entry) || areCopies(skill, entry.skill))
      if (original) original.shadows.push(entry)
      else distinct.push(entry)
    }
    const skills = distinct.map(({ skill }) => skill)
    return distinct.map((entry) => ({ ...entry, namesakes: skills.filter((skill) => skill !== entry.skill) }))
  })
}
