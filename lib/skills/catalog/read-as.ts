// Reads one skill's file as a host would, or as we do.

import { readFileSync } from 'node:fs'
import type { SkillFields, Target } from '../../../hooks/skill.ts'
import { statOf } from '../../core/files/paths.ts'
import { mappingOf } from '../../core/mapping.ts'
import { descriptionAndUse, type SavedSkill } from '../hosts/host.ts'
import { breaksLoading, HOSTS, isReadBy } from '../hosts/index.ts'
import { describeFault, oneLine, Refusal, refuse } from '../hosts/reading.ts'
import { readFields } from '../read/fields.ts'
import type { LoadedSkill } from '../read/load.ts'
import type { View } from './view.ts'

export interface SkillAsRead {
  skill: LoadedSkill
  name: string
  /** Only those that the host reads, as it reads them. */
  fields: SkillFields
  /** What its catalog has beside the name, before any cut. */
  text: string
  /** Why the host does not load it. */
  defects: string[]
  /** How the host loads it otherwise than it was meant. */
  misreading?: string
}

/** Some hosts have no limit, so this is far above our own for a SKILL.md. */
const MAX_MEGABYTES = 100

type Subject = Omit<SavedSkill, 'text'>

/** What keeps us from using a skill. */
export function ownDefects({ faults, fields }: LoadedSkill): string[] {
  const fatal = faults.filter(({ rule }) => breaksLoading(rule, undefined))
  if (fatal.length > 0) return fatal.map(describeFault)
  return fields.description ? [] : ['it has no description']
}

export const ownText = ({ fields }: LoadedSkill) => oneLine(descriptionAndUse(fields))

/** The file's text as a program gets it that takes every file for UTF-8. */
function readAsUtf8(skill: LoadedSkill, { title, maxFileBytes = Infinity }: View): string {
  const { source, path } = skill
  const stats = statOf(path)
  // A skill that is being packaged has a text of its own, which is not that of the file.
  const size = source?.encoding === 'utf-8' ? Buffer.byteLength(source.text) + (source.bom ? 3 : 0) : (stats?.size ?? 0)
  if (size > maxFileBytes) refuse(`${title} skips a file of more than ${maxFileBytes} bytes`)
  if (source?.encoding === 'utf-8') return (source.bom ? '\ufeff' : '') + source.text
  if (size > MAX_MEGABYTES * 2 ** 20)
    refuse(`it is too large to check, at over ${MAX_MEGABYTES} MB; ${title} may load it all the same`)
  try {
    if (stats?.isFile()) return readFileSync(path, 'utf8')
  } catch {
    // Loading it has met the same error, and has put that into words.
  }
  return refuse(ownDefects(skill).join('; '))
}

function fieldsReadBy(target: Target, data: Record<string, unknown>): SkillFields {
  const metadata = (HOSTS[target].metadataKeys ?? []).map((key) => [key, mappingOf(data.metadata)[key]])
  const known = Object.entries(data).filter(([key]) => isReadBy(target, key))
  return readFields({ ...Object.fromEntries(known), metadata: Object.fromEntries(metadata) })
}

function describeMisreading({ skill, isCommand }: Subject, description: string, ignored?: string): string | undefined {
  if (ignored) return `no key of its frontmatter counts (${ignored})`
  const meant = skill.fields.description
  if (meant === undefined && (isCommand || !skill.source)) return undefined
  if (meant === undefined) return skill.document.understood ? 'it has no description' : 'its frontmatter is broken'
  return oneLine(meant) === oneLine(description) ? undefined : 'its description is not read as it was written'
}

/** `unseen` says why the host never opens the file, if that is so. */
export function readAs(host: View, subject: Subject, unseen: string[] = []): SkillAsRead {
  const { skill, placeName } = subject
  const { read, target } = host
  const asMeant = { skill, name: skill.fields.name ?? placeName, fields: skill.fields, text: ownText(skill) }
  if (unseen.length > 0) return { ...asMeant, defects: unseen }
  if (!read || !target) return { ...asMeant, defects: ownDefects(skill) }
  try {
    const text = readAsUtf8(skill, host)
    const { name, description, text: shown = description, data, ignored } = read({ ...subject, text })
    const fields = { ...fieldsReadBy(target, data), description: description.trim() }
    const misreading = describeMisreading(subject, description, ignored)
    return { skill, name, fields, text: oneLine(shown), defects: [], misreading }
  } catch (error) {
    if (error instanceof Refusal) return { ...asMeant, defects: [error.message] }
    throw error
  }
}
