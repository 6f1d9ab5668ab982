// Regenerating a skill must lose nothing that its user wrote, even in a file that has the name of one of ours.

import { existsSync, lstatSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { unique } from '../../core/lists.ts'
import { isMapping } from '../../core/mapping.ts'
import { sha256 } from '../../core/sha256.ts'
import { decodeText, readTextFile } from '../../core/text/decode.ts'
import { reparseJson } from '../../core/text/json-syntax.ts'
import { withUnixLineEnds } from '../../core/text/text.ts'
import { SKILL_FILE } from '../../skills/skill-file.ts'
import { layoutOf } from '../sources/live.ts'
import { readPage, readStored, skillDirOf } from '../workspace/workspace.ts'
import { bundledFiles, EVALS_FILE, FILL_FILE, isGenerated, LAYOUT_FILE, scenariosIn } from './files.ts'
import { publicPage } from './public-page.ts'
import { isMarked, markVerified, splitSkill } from './skill-text.ts'

export const readIfThere = (file: string) => (existsSync(file) ? withUnixLineEnds(readTextFile(file)) : undefined)

/** Reads a file that will be written back. A guess at its encoding could garble it for good. */
export function readToRewrite(file: string): string | undefined {
  if (!existsSync(file)) return undefined
  const { text, encoding } = decodeText(readFileSync(file))
  if (encoding.startsWith('utf-')) return text
  throw new UserError('skill.encoding', `${file} is not UTF-8, so rewriting it could garble your text`, {
    hint: 'Save it as UTF-8.',
  })
}

/** A checksum of what we wrote of a skill's SKILL.md; `undefined` if it is gone. */
export function readSkillChecksum(dir: string): string | undefined {
  const text = readIfThere(join(dir, SKILL_FILE))
  return text && sha256(splitSkill(markVerified(text, false), join(dir, SKILL_FILE)).ours)
}

/** The part of a file that regenerating replaces: all of it, but for the user's own scenarios. */
export function generatedPart(name: string, text: string): string {
  if (name !== EVALS_FILE) return text
  const file: unknown = reparseJson(text, true).value
  const isMergeable = Array.isArray(file) || (isMapping(file) && Array.isArray(file.evals ?? []))
  return isMergeable ? JSON.stringify(scenariosIn(file).filter(isGenerated)) : text
}

/** Of the fill script of release 0.1, without its last line, which holds the page. */
const FIRST_RUNTIME_SHA256 = 'a7f24a93b56703adbf22a7ca1a932bea8d49cfb31dc8e06cadc11ae3f1c855b0'

/** Tells whether a file of the skill is still as we wrote it. */
function ourFilesOf(skill: string, ctx: Context): (name: string, text: string) => boolean {
  const slice = readStored('slice.json', skill, ctx)
  if (!slice) return () => false
  const { written_sha256: written, files } = slice
  if (written) return (name, text) => written[name] === sha256(generatedPart(name, text))
  // Release 0.1 kept no checksums, so its files are made again from its page model.
  const [page, live] = [readPage(skill, ctx), readStored('live.json', skill, ctx)]
  const sources = files.map(({ file }) => file)
  const layouts = [undefined, live && layoutOf(page, live)]
  const versions = layouts.map((layout) => bundledFiles(publicPage(page, sources), {}, layout))
  const pageStart = (script: string) => script.lastIndexOf('\n})(')
  function isSame(name: string, text: string, ours = ''): boolean {
    if (generatedPart(name, text) === generatedPart(name, ours)) return true
    const isFirstRuntime = name === FILL_FILE && sha256(text.slice(0, pageStart(text))) === FIRST_RUNTIME_SHA256
    return isFirstRuntime && text.slice(pageStart(text)) === ours.slice(pageStart(ours))
  }
  return (name, text) => versions.some((version) => isSame(name, text, version[name]))
}

function freeName(dir: string, name: string, content: Buffer): string {
  for (let count = 1; ; count++) {
    const other = name.replace(/\.\w+$/, `.previous${count > 1 ? `-${count}` : ''}$&`)
    const entry = lstatSync(join(dir, other), { throwIfNoEntry: false })
    if (!entry || (entry.isFile() && readFileSync(join(dir, other)).equals(content))) return other
  }
}

export interface KeptFile {
  name: string
  keptAs: string
  content: Buffer
}

/** The user's files and edits that writing `files` would replace, each with the name under which it is kept. */
export function filesToKeep(skill: string, files: Record<string, string>, ctx: Context): KeptFile[] {
  const dir = skillDirOf(skill, ctx)
  if (!existsSync(dir)) return []
  const isOurs = ourFilesOf(skill, ctx)
  function wouldBeLost(name: string): boolean {
    if (!existsSync(join(dir, name))) return false
    // Whatever its encoding, a file that differs from ours is kept byte for byte, and named in the result.
    const text = withUnixLineEnds(decodeText(readFileSync(join(dir, name))).text)
    if (generatedPart(name, text) === generatedPart(name, files[name] ?? '')) return false
    if (name === EVALS_FILE && generatedPart(name, text) === '[]') return false
    if (name !== SKILL_FILE) return !isOurs(name, text)
    // One with no marks becomes the user's section whole.
    const isSame = markVerified(text, false) === markVerified(files[name] ?? '', false)
    return isMarked(text) && !isSame && readSkillChecksum(dir) !== readStored('slice.json', skill, ctx)?.skill_sha256
  }
  return unique([...Object.keys(files), LAYOUT_FILE])
    .filter(wouldBeLost)
    .map((name) => {
      const content = readFileSync(join(dir, name))
      return { name, keptAs: freeName(dir, name, content), content }
    })
}
