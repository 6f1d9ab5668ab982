import { basename, dirname } from 'node:path'
import type { Skill } from '../../../hooks/skill.ts'
import { codeOf, messageOf, UserError } from '../../core/errors.ts'
import type { WalkedFile } from '../../core/files/walk.ts'
import type { DecodedText } from '../../core/text/decode.ts'
import { withUnixLineEnds } from '../../core/text/text.ts'
import { readSkillSource, SKILL_FILE } from '../skill-file.ts'
import { type Bundle, listBundle } from './bundle.ts'
import type { Fault } from './fault.ts'
import { readFields } from './fields.ts'
import { readDocument, type SkillDocument } from './frontmatter.ts'

/** A skill with all that our own rules and commands need. */
export interface LoadedSkill extends Skill {
  /** The file as it was saved; absent if it could not be read. */
  source?: DecodedText
  document: SkillDocument
  /** What is wrong with the SKILL.md as a file and as YAML. */
  faults: Fault[]
  readonly bundle: Bundle
}

function savingFaults(path: string, { encoding, bom }: DecodedText): Fault[] {
  const faults: Fault[] = []
  const hint = 'Save it as UTF-8 without a byte order mark.'
  if (encoding.startsWith('utf-16')) {
    faults.push({ rule: 'utf-16', message: 'The file is in UTF-16, which most hosts cannot read', hint, recode: true })
  } else if (encoding !== 'utf-8') {
    faults.push({ rule: 'not-utf-8', message: 'The file is not valid UTF-8, so hosts garble or refuse it', hint })
  } else if (bom) {
    const message = 'The file starts with a byte order mark (BOM), over which some hosts drop the skill'
    faults.push({ rule: 'bom', message, hint, recode: true })
  }
  if (basename(path) !== SKILL_FILE) {
    const message = `Most hosts look for ${SKILL_FILE}, not ${basename(path)}`
    faults.push({ rule: 'file-name', message, hint: 'Rename it.' })
  }
  return faults
}

function readingFault(error: unknown): Fault {
  if (error instanceof UserError) {
    const rule = error.code === 'skill.too-large' ? 'too-large' : 'unreadable'
    return { rule, message: error.message, hint: error.hint }
  }
  const link = { ELOOP: 'back to itself', ENOENT: 'to nothing' }[codeOf(error) ?? '']
  if (link)
    return { rule: 'unreadable', message: `It is a link that leads ${link}`, hint: 'Fix the link, or remove it.' }
  return { rule: 'unreadable', message: `It cannot be read: ${messageOf(error)}`, hint: 'Check its permissions.' }
}

function assemble(path: string, source: DecodedText | undefined, faults: Fault[], known?: WalkedFile[]): LoadedSkill {
  const dir = dirname(path)
  const text = withUnixLineEnds(source?.text ?? '')
  const document = readDocument(text)
  // Writing back a text whose encoding was guessed could change other bytes.
  const mayFix = source?.encoding !== 'windows-1252'
  const documentFaults = mayFix ? document.faults : document.faults.map((fault) => ({ ...fault, edit: undefined }))
  const parseState = document.understood ? 'parsed' : 'unparsed'
  let bundle: Bundle | undefined
  let files: string[] | undefined
  return {
    path,
    dir,
    text,
    source,
    document,
    frontmatter: document.data,
    fields: readFields(document.data),
    body: document.body,
    bodyLine: document.bodyLine,
    readState: source ? parseState : 'unreadable',
    faults: source ? [...faults, ...documentFaults] : faults,
    lineOf: (key) => (document.entries.findLast((entry) => entry.key === key)?.start ?? 0) + 1,
    get bundle() {
      bundle ??= listBundle(dir, basename(path), known)
      return bundle
    },
    get readFindings() {
      return source ? [...this.faults, ...this.bundle.faults] : this.faults
    },
    get symlinks() {
      return this.bundle.links
    },
    get files() {
      files ??= this.bundle.files.map((file) => file.path)
      return files
    },
  }
}

/** Reads a SKILL.md. It never throws: a broken skill is one with faults. */
export function loadSkill(path: string, known?: WalkedFile[]): LoadedSkill {
  let source: DecodedText
  try {
    source = readSkillSource(path)
  } catch (error) {
    return assemble(path, undefined, [readingFault(error)])
  }
  return assemble(path, source, savingFaults(path, source), known)
}

/** The skill that `path` would be if it held this text, cleanly saved. */
export const skillFromText = (path: string, text: string) => assemble(path, { text, encoding: 'utf-8', bom: false }, [])
