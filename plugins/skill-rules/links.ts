// Checks the files that a skill's Markdown refers to against what its package would hold.

import { existsSync } from 'node:fs'
import { basename, dirname, extname, join, normalize } from 'node:path'
import type { Skill } from '../../hooks/skill.ts'
import { unique } from '../../lib/core/lists.ts'
import { groupBy } from '../../lib/core/lookups.ts'
import { nearest } from '../../lib/core/text/suggest.ts'
import type { Report, RuleId } from '../../lib/skills/check/rules.ts'
import { findReferences, type Reference } from '../../lib/skills/markdown/references.ts'
import { isExcluded } from '../../lib/skills/read/bundle.ts'
import { SKILL_FILE } from '../../lib/skills/skill-file.ts'
import { findNeighbours } from './plugin-files.ts'

/** Suggestions cost time for each bundled file, and the first few are enough. */
const MAX_SUGGESTIONS = 20

const ABSOLUTE = /^(?:[/~]|file:|[a-z]:[\\/])/i

interface Problem {
  rule: RuleId
  /** Ends the sentence that names the link or the path. */
  fault: string
  hint(): string
}

/** macOS writes an accented name in one form, and an editor in the other. */
const tidy = (path: string) => normalize(path).replace(/\/$/, '').normalize('NFC')

/** Every file and folder of the skill, by its path in lowercase. */
function listPaths({ files }: Skill): Map<string, string[]> {
  const paths = new Set(['.', SKILL_FILE])
  for (const file of files)
    for (let path = file.normalize('NFC'); !paths.has(path); path = dirname(path)) paths.add(path)
  return groupBy(paths, (path) => path.toLowerCase())
}

/** Gives the function that checks one Markdown file of the skill. `file` is absent for the body of its SKILL.md. */
export function createLinkCheck(skill: Skill, report: Report): (text: string, file?: string) => Promise<void> {
  const files = new Set(skill.files)
  // Most paths in backticks are the user's project's. One counts if it starts in a folder of the skill.
  const topFolders = [...files].flatMap((file) => /^([^/.][^/]*)\//.exec(file)?.[1]?.toLowerCase() ?? [])
  const ownFolders = unique(['references', ...topFolders])
  let paths: Map<string, string[]> | undefined
  const suggestions = new Map<string, string>()
  function spellingsOf(path: string): string[] {
    paths ??= listPaths(skill)
    return paths.get(path.toLowerCase()) ?? []
  }

  /** By the file's name alone, so that one which has moved is found too. */
  function suggest(path: string): string {
    const others = suggestions.has(path) || suggestions.size >= MAX_SUGGESTIONS ? [] : [...files]
    const stemOf = (file: string) => basename(file, extname(file))
    const stem = nearest(stemOf(path), others.map(stemOf))
    const meant = others.find((file) => stemOf(file) === stem)
    if (others.length > 0) suggestions.set(path, meant ? `Did you mean "${meant}"?` : '')
    return suggestions.get(path) || 'Add the file, or correct the path.'
  }

  /** `places` are the paths from the skill's folder that may be meant, best first. */
  function judgePlaces(places: string[], rule: RuleId): Problem | undefined {
    if (places.some((place) => spellingsOf(place).includes(place))) return undefined
    const [spelling] = places.flatMap(spellingsOf)
    if (spelling)
      return { rule, fault: `differs from ${spelling} in letter case`, hint: () => 'Most systems tell the two apart.' }
    const found = places.find((place) => existsSync(join(skill.dir, place)))
    if (found?.startsWith('..')) {
      const hint = 'A package or an installed copy will not have that file. Copy what the skill needs into it.'
      return { rule: 'unportable-link', fault: "leaves the skill's folder", hint: () => hint }
    }
    if (found !== undefined && isExcluded(found))
      return { rule: 'unportable-link', fault: 'is left out of a package', hint: () => 'Move or rename the file.' }
    // An empty folder, or a symbolic link that has a finding of its own.
    if (found !== undefined) return undefined
    const hint = () => suggest(places[0] ?? '')
    return { rule, fault: 'leads to nothing', hint }
  }

  function judgeLink(path: string, from: string): Problem | undefined {
    if (files.has(path) || files.has(`${from}/${path}`)) return undefined
    const hint = () => "Write it from the skill's folder, or as a URL."
    if (ABSOLUTE.test(path)) return { rule: 'unportable-link', fault: 'is absolute', hint }
    // In a reference, a path may be meant from the skill's folder.
    return judgePlaces([tidy(join(from, path)), tidy(path)], 'dead-link')
  }

  function judgePath(
    { path, anchor }: Reference,
    from: string,
    isBeside: (path: string) => boolean,
  ): Problem | undefined {
    if (files.has(path) || (!anchor && extname(path) === '')) return undefined
    const problem = judgePlaces([tidy(path), tidy(join(from, path))], 'dead-path')
    return problem?.rule === 'dead-path' && (anchor || !isBeside(path)) ? problem : undefined
  }

  return async (text, file) => {
    const from = dirname(file ?? SKILL_FILE)
    let neighbours: string[] | undefined
    function isBeside(path: string): boolean {
      neighbours ??= findNeighbours(skill.dir, text)
      return neighbours.some((dir) => existsSync(join(dir, path)))
    }
    const judge = (reference: Reference) =>
      reference.kind === 'link' ? judgeLink(reference.path, from) : judgePath(reference, from, isBeside)
    const offset = file === undefined ? skill.bodyLine - 1 : 0
    for (const { kind, anchor = '', path, line, verdict } of await findReferences(text, judge, ownFolders)) {
      const message = `The ${kind === 'link' ? 'link to' : 'path'} ${anchor}${path} ${verdict.fault}`
      report(verdict.rule, message, verdict.hint(), { file, line: line + offset })
    }
  }
}
