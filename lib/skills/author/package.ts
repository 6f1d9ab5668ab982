import { mkdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { type Zippable, zipSync } from 'fflate'
import type { Target } from '../../../hooks/skill.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { warnOfLink } from '../../core/files/links.ts'
import { expandPath, findProgram } from '../../core/files/paths.ts'
import { writeAtomic } from '../../core/files/write.ts'
import { entriesOf, shellIn } from '../../core/process/git.ts'
import { plural, printable } from '../../core/text/text.ts'
import { checkSkill, toReported } from '../check/check.ts'
import { countFindings, findingText, shortPath } from '../check/findings-text.ts'
import { applyEdits } from '../check/fix.ts'
import { judgeFile, reportUnexplained } from '../check/verdict.ts'
import { HOSTS, isReadBy, withSeverity } from '../hosts/index.ts'
import type { Archive, ReportedFinding } from '../output-schema.ts'
import { type LoadedSkill, skillFromText } from '../read/load.ts'
import { SKILL_FILE } from '../skill-file.ts'
import { nameFault } from '../spec.ts'
import { searchPackage } from './package-secrets.ts'

const MAX_MEGABYTES = 100

/** Warnings elsewhere, but an archive with one of these would leak something or lack something. */
const REFUSED = [
  'secret',
  'yaml-comment',
  'link-outside',
  'link-loop',
  'link-broken',
  'file-unreadable',
  'too-many-files',
]

/** Faults of how the SKILL.md was saved, which its copy in the archive does not have. */
const TIDIED = ['leading-blank', 'delimiter']

/** A zip holds local time, so a local date gives the same bytes in every time zone. */
const MTIME = new Date(2000, 0, 1, 12)

/** The skill as the archive will hold it, and the keys that were dropped for the target. */
function prepare(
  skill: LoadedSkill,
  target: Target | undefined,
): { packed: LoadedSkill; dropped: string[]; lineMap: number[] } {
  if (!skill.source || skill.faults.some(({ rule }) => rule === 'not-utf-8'))
    return { packed: skill, dropped: [], lineMap: [] }
  const refused = target === 'claude-upload' ? skill.document.entries.filter(({ key }) => !isReadBy(target, key)) : []
  const edits = [
    ...skill.faults.flatMap(({ rule, edit }) => (edit && TIDIED.includes(rule) ? [edit] : [])),
    ...refused.map(({ start, end }) => ({ start, end, lines: [] })),
  ]
  const packed = skillFromText(skill.path, applyEdits(skill.source.text, edits))
  // The archive holds what a link leads to, and no link.
  packed.bundle.links.length = 0
  const isCut = (at: number) => edits.some(({ start, end, lines }) => at >= start + lines.length && at < end)
  const lineMap = skill.text.split('\n').flatMap((_, at) => (isCut(at) ? [] : [at + 1]))
  return { packed, dropped: refused.map(({ key }) => key), lineMap }
}

/** The bytes of each file, read once, so that what is searched for secrets is what is packed. */
function readFiles(skill: LoadedSkill): Map<string, Buffer> {
  const recoded = skill.source?.encoding === 'utf-8' ? Buffer.from(skill.source.text) : readFileSync(skill.path)
  const bundled = skill.bundle.files.map(({ path }) => [path, readFileSync(join(skill.dir, path))] as const)
  return new Map([[SKILL_FILE, recoded], ...bundled])
}

function archive(skill: LoadedSkill, name: string, files: Map<string, Buffer>): { bytes: Uint8Array; files: string[] } {
  const executables = new Set(skill.bundle.files.filter(({ executable }) => executable).map(({ path }) => path))
  const entries: Zippable = {}
  for (const [path, content] of files) {
    // The system (3 is Unix) and the mode, which is how a script stays executable.
    entries[`${name}/${path}`] = [content, { os: 3, attrs: (executables.has(path) ? 0o100755 : 0o100644) * 2 ** 16 }]
  }
  return { bytes: zipSync(entries, { level: 9, mtime: MTIME }), files: Object.keys(entries) }
}

/** What the thorough search finds beyond the rules' own `findings`. */
async function findMoreSecrets(
  skill: LoadedSkill,
  files: Map<string, Buffer>,
  findings: ReportedFinding[],
  ctx: Context,
): Promise<ReportedFinding[]> {
  if (ctx.config.skills.rules.secret === 'off') return []
  const { faults, unread } = await searchPackage(files, ctx)
  if (unread.length > 0) ctx.log.warn(`These archives were not searched for secrets: ${unread.join(', ')}`)
  const known = new Set(findings.filter(({ rule }) => rule === 'secret').map(({ file, line }) => `${file}:${line}`))
  return faults
    .map((fault) => ({ ...fault, file: fault.file === SKILL_FILE ? undefined : fault.file }))
    .flatMap((fault) => toReported(withSeverity(fault, undefined), skill.path, skill.dir, ctx))
    .filter(({ file, line }) => !known.has(`${file}:${line}`))
}

function checkSize({ bundle, dir }: LoadedSkill): void {
  if (bundle.files.reduce((sum, { size }) => sum + size, 0) <= MAX_MEGABYTES * 2 ** 20) return
  throw new UserError('skill.too-large', `${dir} holds more than ${MAX_MEGABYTES} MB, the most that a package may`, {
    hint: 'Have a script of the skill fetch large files when they are needed.',
  })
}

/** The files of the skill that git ignores. */
async function findIgnored({ dir, files }: LoadedSkill): Promise<string[]> {
  if (!findProgram('git')) return []
  const $ = shellIn(dir, { nothrow: true })
  // The folder may have come with a git config of its own, in which core.fsmonitor names a command to run.
  const listing = await $`git -c core.fsmonitor= ls-files -z --others --ignored --exclude-standard --directory`
  const ignored = entriesOf(listing)
  return files.filter((file) => ignored.some((path) => file === path || (path.endsWith('/') && file.startsWith(path))))
}

/** Warns of what is in the archive, or has changed in it, that its author may not expect. */
async function warnOfSurprises(skill: LoadedSkill, dropped: string[], { log }: Context): Promise<void> {
  const ignored = await findIgnored(skill)
  if (ignored.length > 0) log.warn(`Packed although git ignores them: ${ignored.join(', ')}`)
  if (dropped.some((key) => /^disable.model/.test(key)))
    log.warn('Without disable-model-invocation, a model may invoke the uploaded skill by itself.')
}

/** With the name's rules switched off, it must still not become a path. */
export const archiveNameOf = ({ fields, dir }: LoadedSkill) =>
  fields.name && !nameFault(fields.name) ? fields.name : basename(dir)

/** Validates a skill and writes its `.skill` archive. */
export async function packageSkill(
  skill: LoadedSkill,
  input: { target?: Target; out?: string },
  ctx: Context,
): Promise<Outcome<Archive>> {
  const { packed, dropped, lineMap } = prepare(skill, input.target)
  checkSize(packed)
  const found = await checkSkill(packed, input.target, ctx)
  if (input.target && HOSTS[input.target].catalog)
    found.push(
      ...reportUnexplained(judgeFile(packed, input.target, ctx), packed, { rules: found.map(({ rule }) => rule) }, ctx),
    )
  const isReadable = packed.source && !found.some(({ rule }) => rule === 'file-unreadable')
  const contents = isReadable ? readFiles(packed) : new Map()
  const findings = [...found, ...(await findMoreSecrets(packed, contents, found, ctx))].map((finding) => ({
    ...finding,
    line: (finding.file === skill.path && lineMap[finding.line - 1]) || finding.line,
    severity: REFUSED.includes(finding.rule) ? 'error' : finding.severity,
  }))
  const lines = findings.map((finding) => findingText(finding, ctx.cwd))
  const fields: Archive = { path: null, files: [], dropped_keys: dropped, findings }
  const { errors } = countFindings(findings)
  if (errors > 0) {
    const message = `Nothing was written: the skill has ${plural(errors, 'error')}`
    const error = { code: 'package.refused', message, hint: 'Fix each one, then package it again.' }
    return { fields, text: lines.join('\n'), error }
  }

  const name = archiveNameOf(skill)
  const { bytes, files } = archive(packed, name, contents)
  const out = expandPath(input.out ?? '.', ctx.cwd)
  const path = join(out, `${name}.skill`)
  warnOfLink(out, ctx)
  mkdirSync(out, { recursive: true })
  writeAtomic(path, bytes)
  await warnOfSurprises(packed, dropped, ctx)
  if (dropped.length > 0) lines.push(`Dropped the keys that the upload refuses: ${dropped.join(', ')}`)
  lines.push(`Wrote ${shortPath(path, ctx.cwd)}: ${plural(files.length, 'file')}, ${bytes.length} bytes`)
  return {
    fields: { ...fields, path, files },
    text: printable([...lines, ...files.map((file) => `  ${file}`)].join('\n')),
  }
}
