// Finds the skills that `package` is given, and packages each, so that no archive takes the place of another.

import { dirname } from 'node:path'
import type { Target } from '../../../hooks/skill.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { codeOf, describeError, type Problem, UserError } from '../../core/errors.ts'
import { expandPath, realPath, statOf } from '../../core/files/paths.ts'
import { uniqueBy } from '../../core/lists.ts'
import { groupBy } from '../../core/lookups.ts'
import { createPacer } from '../../core/pace.ts'
import { plural, printable, sampleOf } from '../../core/text/text.ts'
import { resolveSkill } from '../catalog/installed.ts'
import { shortPath } from '../check/findings-text.ts'
import { readRepository, whyLeftOut } from '../collection/left-out.ts'
import { areCopies, searchCollection } from '../collection/search.ts'
import { listSkillFiles } from '../collection/survey.ts'
import type { Archive, PackageFields } from '../output-schema.ts'
import { type LoadedSkill, loadSkill } from '../read/load.ts'
import { archiveNameOf, packageSkill } from './package.ts'

export interface PackageInput {
  skill: string[]
  target?: Target
  out?: string
}

const NO_ARCHIVE: Archive = { path: null, files: [], dropped_keys: [], findings: [] }

async function searchFolder(dir: string, ctx: Context): Promise<LoadedSkill[]> {
  const found = await searchCollection([dir], ctx)
  const unread = found.find(({ fault }) => fault)
  if (unread?.fault) {
    const message = `${unread.path} may hold a skill, but could not be searched: ${unread.fault.message}`
    throw new UserError('skill.missing', message, { hint: unread.fault.hint ?? 'Name each skill instead.' })
  }
  const taken = new Set(found.map(({ path }) => realPath(path)))
  const repository = await readRepository(ctx)
  for (const path of await listSkillFiles(dir, ctx)) {
    const reason = !taken.has(realPath(path)) && whyLeftOut(dirname(path), dir, repository)
    if (reason) ctx.log.warn(`${shortPath(path, ctx.cwd)} gets no archive, since ${reason}. Give its path to have one.`)
  }
  return found.map(({ path }) => loadSkill(path))
}

/** One skill or, for a folder that is none, the skills in it. */
async function findSkills(reference: string, ctx: Context): Promise<LoadedSkill[]> {
  try {
    return [(await resolveSkill(reference, ctx, true)).skill]
  } catch (error) {
    const path = expandPath(reference, ctx.cwd)
    const isFolder = codeOf(error) === 'skill.missing' && statOf(path)?.isDirectory()
    const skills = isFolder ? await searchFolder(path, ctx) : []
    if (skills.length === 0) throw error
    return skills
  }
}

/** Some file systems take these for one name. */
const fileKeyOf = (skill: LoadedSkill) => archiveNameOf(skill).normalize('NFC').toLowerCase()

function clashOf(skill: LoadedSkill, namesakes: LoadedSkill[], cwd: string): Problem | undefined {
  const other = namesakes.find((one) => one !== skill && !areCopies(one, skill))
  if (!other) return undefined
  const message = `Nothing was written: ${shortPath(other.dir, cwd)} would be ${archiveNameOf(other)}.skill too`
  return { code: 'package.same-name', message, hint: 'Rename one, or package them apart, each with its own --out.' }
}

/** A skill that fails does not stop the others. */
async function tryToPackage(skill: LoadedSkill, input: PackageInput, ctx: Context): Promise<Outcome<Archive>> {
  try {
    return await packageSkill(skill, input, ctx)
  } catch (error) {
    ctx.signal.throwIfAborted()
    return { fields: NO_ARCHIVE, error: describeError(error) }
  }
}

const toRow = (skill: LoadedSkill, { fields, error }: Outcome<Archive>) => ({
  name: archiveNameOf(skill),
  skill: skill.path,
  ...fields,
  error: error ?? null,
})

async function packageSeveral(skills: LoadedSkill[], input: PackageInput, ctx: Context) {
  const byFile = groupBy(skills, fileKeyOf)
  const pace = createPacer(ctx.signal)
  const packages: PackageFields['packages'] = []
  const lines: string[] = []
  for (const skill of skills) {
    await pace()
    const place = shortPath(skill.dir, ctx.cwd)
    ctx.log.progress(`Packaging ${place}`)
    const namesakes = byFile.get(fileKeyOf(skill)) ?? []
    const clash = clashOf(skill, namesakes, ctx.cwd)
    const original = !clash && packages.find((row) => row.path && namesakes.some(({ path }) => path === row.skill))
    if (original) {
      packages.push({ ...original, skill: skill.path, findings: [] })
      lines.push(
        printable(`${place} is a copy of ${shortPath(dirname(original.skill), ctx.cwd)}, and shares its archive`),
      )
      continue
    }
    const log = { ...ctx.log, warn: (message: string) => ctx.log.warn(`${place}: ${message}`) }
    const outcome = clash ? { fields: NO_ARCHIVE, error: clash } : await tryToPackage(skill, input, { ...ctx, log })
    packages.push(toRow(skill, outcome))
    if (outcome.text) lines.push(outcome.text)
    if (outcome.error) lines.push(printable(`${place}: ${outcome.error.message}. ${outcome.error.hint}`))
  }
  const failed = packages.filter(({ error }) => error).map(({ skill }) => shortPath(dirname(skill), ctx.cwd))
  const fields = { ...NO_ARCHIVE, findings: packages.flatMap(({ findings }) => findings), packages }
  const text = [...lines, `Packaged ${skills.length - failed.length} of ${plural(skills.length, 'skill')}.`].join('\n')
  if (failed.length === 0) return { fields, text }
  const message = `${failed.length} of ${plural(skills.length, 'skill')} got no archive: ${sampleOf(failed)}`
  return { fields, text, error: { code: 'package.refused', message, hint: 'Fix each one, then package it again.' } }
}

/** Every skill is found first, so that a mistyped name stops the command before it has written anything. */
export async function packageSkills(input: PackageInput, ctx: Context): Promise<Outcome<PackageFields>> {
  const found: LoadedSkill[] = []
  for (const reference of input.skill) found.push(...(await findSkills(reference, ctx)))
  const skills = uniqueBy(found, ({ dir }) => realPath(dir))
  const [only] = skills
  if (!only || skills.length > 1) return packageSeveral(skills, input, ctx)
  const outcome = await packageSkill(only, input, ctx)
  return { ...outcome, fields: { ...outcome.fields, packages: [toRow(only, outcome)] } }
}
