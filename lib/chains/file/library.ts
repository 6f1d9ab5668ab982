import { lstatSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Chain, ChainValidation } from '../../../hooks/chain.ts'
import { UserError } from '../../core/errors.ts'
import { realPath } from '../../core/files/paths.ts'
import { unique, uniqueBy } from '../../core/lists.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { chainFilesIn, findSkill, type Project, skillAround, skillRoots, skillsUnder } from './folders.ts'
import { hintAmong } from './hints.ts'
import type { ChainFinder } from './links.ts'
import { assertWhole, describeBroken, readChain } from './read.ts'

/** The chains that a project can reach. Each file is read once. */
export interface Library extends ChainFinder, Project {
  /** The chain in a file, which is `broken` if there is no such file. */
  at(path: string): Chain
  chainAt: ChainValidation['chainAt']
  /** The chain that a command names, looked for from `skill` or else from the skill around `cwd`. */
  open(name: string, skill: string | undefined, cwd: string): Chain
  /** The skill folders that `open` looks in first. */
  nearest(skill: string | undefined, cwd: string): string[]
  /** The files that a name could equally mean from these skills. The first is the one that is used. */
  matches(name: string, skills: string[]): string[]
}

const SEE_LIST = '`chain-loader list` shows the chains that there are.'

function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined
  } catch {
    return false
  }
}

/** Reads each chain once. `drafts` stand in for files that are not written yet. */
export function createChainReader(drafts: Chain[] = []): Library['chainAt'] {
  const chains = new Map(drafts.map((chain) => [chain.path, chain]))
  return (path) => {
    if (!chains.has(path) && exists(path)) chains.set(path, readChain(path))
    return chains.get(path)
  }
}

export function openLibrary({ root, config }: Project, chainAt = createChainReader()): Library {
  const at = (path: string) => chainAt(path) ?? readChain(path)

  // A set of skills outside any .claude folder may still call each other.
  const others = (skills: string[]) =>
    skillsUnder(unique([...skillRoots({ root, config }, skills[0]), ...skills.map((dir) => dirname(dir))]), {
      root,
      config,
    })

  function matches(name: string, skills: string[]): string[] {
    if (/[/\0]/.test(name)) return []
    const among = (dirs: string[]) =>
      dirs.map((dir) => join(dir, 'chains', `${name}.json`)).filter((path) => chainAt(path))
    const near = among(skills)
    return uniqueBy(near.length > 0 ? near : among(others(skills)), realPath)
  }

  const search = (name: string, skills: string[]) => matches(name, skills).slice(0, 1).map(at)[0]
  const nearest = (skill: string | undefined, cwd: string) =>
    skill === undefined ? [skillAround(cwd) ?? []].flat() : findSkill(skill, { root, config }, cwd)

  const namesFrom = (skills: string[]) =>
    unique([...skills, ...others(skills)].flatMap(chainFilesIn).map((path) => basename(path, '.json')))

  return {
    root,
    config,
    at,
    chainAt,
    nearest,
    matches,
    find(name, from) {
      const skills = [from.skillDir]
      const chain = search(name, skills)
      if (!chain)
        return { detail: 'which is no chain', hint: hintAmong(from, 'chains', () => namesFrom(skills), name, SEE_LIST) }
      return chain.broken ? { detail: `which is broken (${describeBroken(chain)})`, hint: 'Fix that file.' } : chain
    },
    open(name, skill, cwd) {
      const skills = nearest(skill, cwd)
      const chain = search(name.replace(/\.json$/, ''), skills)
      if (chain) return assertWhole(chain)
      throw new UserError('chain.missing', `There is no chain "${name}"`, {
        hint: didYouMean(basename(name, '.json'), namesFrom(skills), SEE_LIST),
      })
    },
  }
}
