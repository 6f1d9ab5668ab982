// What `init` does about the skills that the repository has already: it names their folders in a new config, or says
// what to add to the one that is there.

import { basename, dirname, relative } from 'node:path'
import type { Context } from '../../core/context.ts'
import { isInside, realPath } from '../../core/files/paths.ts'
import { groupBy } from '../../core/lookups.ts'
import { plural, printable, sampleOf } from '../../core/text/text.ts'
import { findInstalled } from '../catalog/installed.ts'
import { OWN_VIEW } from '../catalog/view.ts'
import { shortPath } from '../check/findings-text.ts'
import { chooseCollectionDirs, surveyRepository } from '../collection/survey.ts'
import type { InitCollection } from '../output-schema.ts'
import { skillFileAmong } from '../skill-file.ts'

export const NO_COLLECTION: InitCollection = { dirs: [], dirs_to_add: [], skills: [], unlisted: [], left_out: [] }

/** The real paths of the skills that `catalog` would show. */
async function findListed(ctx: Context): Promise<Map<string, boolean>> {
  const entries = (await findInstalled(OWN_VIEW, ctx)).flatMap((entry) => [...entry.shadows, entry])
  // The others are places that could not be searched.
  const files = entries.filter(({ skill }) => skillFileAmong([basename(skill.path)]))
  return new Map(files.map(({ skill, inCollection }) => [realPath(skill.path), inCollection === true]))
}

/** `config` is the file that is in force, which is never changed. Without one, `dirs` are for the new file. */
export async function planCollection(config: string | undefined, ctx: Context): Promise<InitCollection> {
  const surveyed = await surveyRepository(ctx)
  if (surveyed.length === 0 && !ctx.config.skills.collectionDirs?.length) return NO_COLLECTION
  const before = await findListed(ctx)
  // One that is listed only through a link from a host's folder is still the collection's.
  const isCovered = (path: string) =>
    before.get(realPath(path)) ||
    [ctx.config.skills.projectDir, ...ctx.config.skills.extraDirs].some(
      (dir) => isInside(dir, path) && before.has(realPath(path)),
    )
  const wanted = surveyed.filter(({ path, reason }) => !reason && !isCovered(path)).map(({ path }) => path)
  const chosen = await chooseCollectionDirs(wanted, ctx)
  const dirs = config ? (ctx.config.skills.collectionDirs ?? []) : chosen
  const skills = { ...ctx.config.skills, collectionDirs: dirs }
  const after = config ? before : await findListed({ ...ctx, config: { ...ctx.config, skills } })
  const written = (dir: string) => relative(config ? dirname(config) : ctx.root, dir) || '.'
  return {
    dirs: dirs.map(written),
    dirs_to_add: config ? chosen.map(written) : [],
    skills: [...after].filter(([, inCollection]) => inCollection).map(([path]) => path),
    unlisted: config ? wanted : [],
    left_out: surveyed.flatMap(({ path, reason }) => (reason && !after.has(realPath(path)) ? { path, reason } : [])),
  }
}

/** A list of folders as TypeScript, JSON and YAML all read it. */
const listOf = (dirs: string[]) => `[${dirs.map((dir) => JSON.stringify(dir)).join(', ')}]`

/** The lines for a new config. */
export function configLines({ dirs }: InitCollection): string {
  if (dirs.length === 0) return ''
  const quoted = dirs.map((dir) => (/^[\w*./ -]+$/.test(dir) ? `'${dir}'` : JSON.stringify(dir)))
  const comment = "  // This repository's own skills. Each folder is searched to any depth, and * is any one folder."
  return `${comment}\n  skills: { collectionDirs: [${quoted.join(', ')}] },\n`
}

export function warnOfUnlisted({ dirs, dirs_to_add, unlisted }: InitCollection, config: string, ctx: Context): void {
  if (unlisted.length === 0) return
  const file = shortPath(config, ctx.cwd)
  const sample = sampleOf(unlisted.map((path) => shortPath(dirname(path), ctx.cwd)))
  const fromRoot = dirs_to_add.map((dir) => relative(ctx.root, `${dirname(config)}/${dir}`) || '.')
  const remedy = isInside(ctx.root, config)
    ? `init never changes a config, so set this in ${file}: "skills": { "collectionDirs": ${listOf([...dirs, ...dirs_to_add])} }`
    : `${file} applies to other projects too, so save this as .skillrc in ${ctx.root}, where it takes the place of that config: { "skills": { "collectionDirs": ${listOf(fromRoot)} } }`
  const doubt = config === ctx.configFile ? '' : `${file} was not read, and may say otherwise, but `
  ctx.log.warn(
    printable(
      `${doubt}${plural(unlisted.length, 'skill')} of this repository will not be found by name (${sample}). ${remedy}`,
    ),
  )
}

export function describeCollection({ dirs, skills, left_out }: InitCollection, cwd: string): string[] {
  const byReason = groupBy(left_out, ({ reason }) => reason.replace(/the skill in .*/s, 'another skill'))
  return [
    ...(dirs.length > 0 ? [`Collection: ${plural(skills.length, 'skill')} in ${dirs.join(', ')}`] : []),
    ...[...byReason].map(([reason, group]) => {
      const sample = sampleOf(group.map(({ path }) => shortPath(dirname(path), cwd)))
      return `Left out ${plural(group.length, 'skill')} (${reason}): ${sample}`
    }),
    ...(left_out.length > 0 ? ['To take one in, add its folder to skills.collectionDirs.'] : []),
  ].map(printable)
}
