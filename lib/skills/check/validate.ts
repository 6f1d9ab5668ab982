import { lstatSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import type { Target } from '../../../hooks/skill.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { messageOf, UserError } from '../../core/errors.ts'
import { warnOfLink } from '../../core/files/links.ts'
import { expandPath, statOf } from '../../core/files/paths.ts'
import { createPacer } from '../../core/pace.ts'
import { excerpt, plural } from '../../core/text/text.ts'
import { withSeverity } from '../hosts/index.ts'
import type { SkillResult, ValidateFields } from '../output-schema.ts'
import { discoverSkills, type Found } from '../read/discover.ts'
import type { Fault } from '../read/fault.ts'
import { type LoadedSkill, loadSkill } from '../read/load.ts'
import { SKILL_FILE, skillFileAmong } from '../skill-file.ts'
import { checkSkill, toReported, warnOfMistypedRules } from './check.ts'
import { countFindings, findingsText, shortPath } from './findings-text.ts'
import { fixSkill } from './fix.ts'
import { findMisnamed, findNamesakes, placeFaults } from './placement.ts'

export interface ValidateInput {
  path: string[]
  target?: Target
  fix?: boolean
  strict?: boolean
  format?: 'text' | 'github'
}

type Subject = Pick<Found, 'path' | 'fault' | 'files'>

async function findAll(given: string[], ctx: Context): Promise<Subject[]> {
  const paths = [...new Set((given.length > 0 ? given : ['.']).map((path) => expandPath(path, ctx.cwd)))]
  const hint = `Give a ${SKILL_FILE}, a skill's folder, or a folder to search.`
  const absent = paths.find(
    (path) => !statOf(dirname(path))?.isDirectory() || !lstatSync(path, { throwIfNoEntry: false }),
  )
  if (absent) throw new UserError('skill.missing', `There is nothing at ${absent}`, { hint })
  const folders = paths.filter((path) => statOf(path)?.isDirectory())
  const found = await discoverSkills(folders, ctx.signal, { inspect: findMisnamed })
  const known = new Set([...folders, ...found.map(({ path }) => path)])
  const files = paths.filter((path) => !known.has(path))
  if (found.length + files.length === 0)
    throw new UserError('skill.missing', `There is no ${SKILL_FILE} under ${paths.join(' or ')}`, { hint })
  // Were it checked, --fix would rewrite a file that is no skill.
  const other = files.find((path) => statOf(path) && !skillFileAmong([basename(path)]))
  if (other) throw new UserError('skill.missing', `${other} is not a ${SKILL_FILE}`, { hint })
  return [...files.map((path) => ({ path })), ...found]
}

function tryFix(skill: LoadedSkill, ctx: Context): ReturnType<typeof fixSkill> {
  try {
    const result = fixSkill(skill, (rule) => ctx.config.skills.rules[rule] !== 'off')
    if (result.fixed.length > 0) warnOfLink(skill.path, ctx, skill.dir)
    return result
  } catch (error) {
    ctx.log.warn(`${skill.path} could not be fixed: ${messageOf(error)}`)
    return { skill, fixed: [] }
  }
}

async function validateOne({ path, fault, files }: Subject, input: ValidateInput, ctx: Context): Promise<SkillResult> {
  const asFindings = (found: Fault) => toReported(withSeverity(found, input.target), path, path, ctx)
  if (fault) return { path, name: null, description: null, findings: asFindings(fault), fixed: [] }
  const loaded = loadSkill(path, files)
  const { skill, fixed } = input.fix ? tryFix(loaded, ctx) : { skill: loaded, fixed: [] }
  const { name = null, description = null } = skill.fields
  return {
    path,
    name,
    description,
    findings: [...placeFaults(path).flatMap(asFindings), ...(await checkSkill(skill, input.target, ctx))],
    fixed: fixed.map(({ rule }) => rule),
  }
}

function reportNamesakes(results: SkillResult[], { target }: ValidateInput, ctx: Context): void {
  for (const group of findNamesakes(results)) {
    for (const { path, name, findings } of group) {
      const other = shortPath(group.find((skill) => skill.path !== path)?.path ?? '', ctx.cwd)
      const fault = {
        rule: 'duplicate-name',
        message: `${other} has the name "${excerpt(name ?? '', 80)}" too, so a host may load only one of them`,
        hint: 'Rename one, or remove it.',
        line: loadSkill(path).lineOf('name'),
      }
      findings.unshift(...toReported(withSeverity(fault, target), path, path, ctx))
    }
  }
}

function render({ results }: ValidateFields, { format }: ValidateInput, cwd: string): string {
  const findings = results.flatMap((result) => result.findings)
  const fixable = findings.filter((finding) => finding.fixable).length
  return [
    ...results
      .filter(({ fixed }) => fixed.length > 0)
      .map(({ path, fixed }) => `Fixed ${shortPath(path, cwd)}: ${[...new Set(fixed)].join(', ')}`),
    findingsText(findings, plural(results.length, 'skill'), cwd, format) +
      (fixable > 0 ? ` --fix fixes ${fixable}.` : ''),
  ].join('\n')
}

/** Checks skills, or whole trees of them. */
export async function validateSkills(input: ValidateInput, ctx: Context): Promise<Outcome<ValidateFields>> {
  warnOfMistypedRules(ctx)
  const pace = createPacer(ctx.signal)
  const results: SkillResult[] = []
  for (const found of await findAll(input.path, ctx)) {
    await pace()
    results.push(await validateOne(found, input, ctx))
  }
  reportNamesakes(results, input, ctx)
  const findings = results.flatMap((result) => result.findings)
  const fields = { results, ...countFindings(findings) }
  const failed = (input.strict ? findings.length : fields.errors) > 0
  return { fields, text: render(fields, input, ctx.cwd), failed }
}
