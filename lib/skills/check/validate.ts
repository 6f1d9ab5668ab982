import { lstatSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Target } from '../../../hooks/skill.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { messageOf, UserError } from '../../core/errors.ts'
import { warnOfLink } from '../../core/files/links.ts'
import { expandPath, statOf } from '../../core/files/paths.ts'
import { createPacer } from '../../core/pace.ts'
import { excerpt, plural } from '../../core/text/text.ts'
import { pathOrCollectionSkill } from '../catalog/by-name.ts'
import { viewOf } from '../catalog/view.ts'
import { withSeverity } from '../hosts/index.ts'
import { HOSTS_WITH_CATALOG } from '../loading-hosts.ts'
import type { ReportedFinding, SkillResult, ValidateFields } from '../output-schema.ts'
import { discoverSkills, type Found } from '../read/discover.ts'
import type { Fault } from '../read/fault.ts'
import { type LoadedSkill, loadSkill } from '../read/load.ts'
import { SKILL_FILE, skillFileAmong } from '../skill-file.ts'
import { checkSkill, toReported, warnOfMistypedRules } from './check.ts'
import { countFindings, findingsText, shortPath } from './findings-text.ts'
import { fixSkill } from './fix.ts'
import { renderHostsTable } from './hosts-table.ts'
import { findMisnamed, findNamesakes, findPlaceFaults } from './placement.ts'
import { findReach } from './reach.ts'
import { type HostVerdict, judgeFile, reportUnexplained, reportVerdict } from './verdict.ts'

export interface ValidateInput {
  path: string[]
  target?: Target | 'all'
  fix?: boolean
  strict?: boolean
  format?: 'text' | 'github'
}

type Subject = Pick<Found, 'path' | 'fault' | 'files'>

/** Narrows a search: the names of the folders that it skips, and a test of what it finds. */
interface Search {
  skip?: string[]
  isWanted?(path: string): boolean
}

async function findAll(given: string[], { skip, isWanted = () => true }: Search, ctx: Context): Promise<Subject[]> {
  const paths = [...new Set((given.length > 0 ? given : ['.']).map((path) => expandPath(path, ctx.cwd)))]
  const hint = `Give a ${SKILL_FILE}, a skill's folder, or a folder to search.`
  const absent = paths.find(
    (path) => !statOf(dirname(path))?.isDirectory() || !lstatSync(path, { throwIfNoEntry: false }),
  )
  if (absent) throw new UserError('skill.missing', `There is nothing at ${absent}`, { hint })
  const folders = paths.filter((path) => statOf(path)?.isDirectory())
  const all = await discoverSkills(folders, ctx.signal, { skip, inspect: findMisnamed })
  const found = all.filter(({ path }) => isWanted(path))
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

/** With `all`, each host gives its verdict, and the rules are those of no host. */
const ruleTarget = ({ target }: ValidateInput) => (target === 'all' ? undefined : target)

const hostsAsked = ({ target }: ValidateInput) =>
  HOSTS_WITH_CATALOG.filter((host) => target === 'all' || host === target)

/** A folder that cannot be read is an error where a skill would be. Elsewhere it may be any program's data. */
async function validateUnread(path: string, fault: Fault, input: ValidateInput, ctx: Context): Promise<SkillResult> {
  const finding = withSeverity(fault, ruleTarget(input))
  const hosts: HostVerdict[] = []
  if (fault.rule === 'file-unreadable') {
    const given = input.path.map((one) => expandPath(one, ctx.cwd))
    const verdicts: HostVerdict[] = []
    for (const host of HOSTS_WITH_CATALOG) {
      const { installed } = await findReach(join(path, SKILL_FILE), viewOf(host), ctx)
      verdicts.push({ host, state: 'dropped', reason: `its folder cannot be read: ${fault.message}`, installed })
    }
    const isNamedForSkills = [path, dirname(path)].some((dir) => basename(dir) === 'skills')
    if (isNamedForSkills || given.includes(path) || verdicts.some(({ installed }) => installed)) {
      finding.severity = 'error'
      hosts.push(...verdicts.filter(({ host }) => hostsAsked(input).some((asked) => asked === host)))
    }
  }
  return { path, name: null, description: null, findings: toReported(finding, path, path, ctx), fixed: [], hosts }
}

async function validateOne({ path, fault, files }: Subject, input: ValidateInput, ctx: Context): Promise<SkillResult> {
  if (fault) return validateUnread(path, fault, input, ctx)
  const target = ruleTarget(input)
  const loaded = loadSkill(path, files)
  const { skill, fixed } = input.fix ? tryFix(loaded, ctx) : { skill: loaded, fixed: [] }
  const { name = null, description = null } = skill.fields
  const placeFaults = await findPlaceFaults(path, ctx)
  const findings = [
    ...placeFaults.flatMap((found) => toReported(withSeverity(found, target), path, path, ctx)),
    ...(await checkSkill(skill, target, ctx)),
  ]
  const rules = [...placeFaults, ...findings].map(({ rule }) => rule)
  const hosts: HostVerdict[] = []
  const ofHosts: ReportedFinding[] = []
  for (const host of hostsAsked(input)) {
    const reach = await findReach(skill.path, viewOf(host), ctx)
    const verdict = judgeFile(skill, host, ctx, reach)
    const circumstances = { rules, isUnseen: reach.unseen.length > 0 }
    hosts.push(verdict)
    ofHosts.push(
      ...(target ? reportUnexplained(verdict, skill, circumstances, ctx) : reportVerdict(verdict, path, ctx)),
    )
  }
  return { path, name, description, findings: [...ofHosts, ...findings], fixed: fixed.map(({ rule }) => rule), hosts }
}

function reportNamesakes(results: SkillResult[], target: Target | undefined, ctx: Context): void {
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

function render({ results }: ValidateFields, { format, target }: ValidateInput, cwd: string): string {
  const hasTable = target === 'all' && format !== 'github'
  const isInTable = ({ rule }: ReportedFinding) => hasTable && ['host-drop', 'host-misread'].includes(rule)
  const findings = results.flatMap((result) => result.findings)
  const fixable = findings.filter((finding) => finding.fixable).length
  return [
    ...results
      .filter(({ fixed }) => fixed.length > 0)
      .map(({ path, fixed }) => `Fixed ${shortPath(path, cwd)}: ${[...new Set(fixed)].join(', ')}`),
    ...(hasTable ? [renderHostsTable(results, cwd)] : []),
    findingsText(findings, plural(results.length, 'skill'), cwd, format, isInTable) +
      (fixable > 0 ? ` --fix fixes ${fixable}.` : ''),
  ].join('\n')
}

/** The command, which also takes the name of a skill in the collection. */
export async function validateGiven(input: ValidateInput, ctx: Context): Promise<Outcome<ValidateFields>> {
  const path = await Promise.all(input.path.map((given) => pathOrCollectionSkill(given, ctx)))
  return validateSkills({ ...input, path }, ctx)
}

/** Checks skills, or whole trees of them. */
export async function validateSkills(
  input: ValidateInput,
  ctx: Context,
  search: Search = {},
): Promise<Outcome<ValidateFields>> {
  warnOfMistypedRules(ctx)
  const pace = createPacer(ctx.signal)
  const results: SkillResult[] = []
  for (const found of await findAll(input.path, search, ctx)) {
    await pace()
    results.push(await validateOne(found, input, ctx))
  }
  reportNamesakes(results, ruleTarget(input), ctx)
  const findings = results.flatMap((result) => result.findings)
  const fields = { results, ...countFindings(findings) }
  const failed = (input.strict ? findings.length : fields.errors) > 0
  return { fields, text: render(fields, input, ctx.cwd), failed }
}
