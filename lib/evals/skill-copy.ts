import { createHash } from 'node:crypto'
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { UserError } from '../core/errors.ts'
import { isInside, realPath } from '../core/files/paths.ts'
import { withScratchDir } from '../core/files/scratch.ts'
import { shellIn, tryGit } from '../core/process/git.ts'
import { openRepository } from '../scopes/repository.ts'
import { type LoadedSkill, loadSkill } from '../skills/read/load.ts'
import { SKILL_FILE, skillFileAmong } from '../skills/skill-file.ts'

export const hashOf = (...parts: (string | Uint8Array)[]) =>
  parts.reduce((hash, part) => hash.update(`${part.length}:`).update(part), createHash('sha256')).digest('hex')

export interface SkillFile {
  path: string
  content: Buffer
  executable: boolean
}

/** The files that a runner gets: what a package would hold, less anything that holds criteria. */
export function filesOf(skill: LoadedSkill, rubricPaths: string[]): SkillFile[] {
  const bundled = skill.bundle.files.filter(
    ({ path }) => !rubricPaths.some((rubric) => isInside(rubric, realPath(join(skill.dir, path)))),
  )
  return [
    { path: SKILL_FILE, content: Buffer.from(skill.text), executable: false },
    ...bundled.map(({ path, executable }) => ({ path, executable, content: readFileSync(join(skill.dir, path)) })),
  ]
}

export const hashFiles = (files: SkillFile[]) => hashOf(...files.flatMap(({ path, content }) => [path, content]))

export function writeSkillFiles(dir: string, files: SkillFile[]): void {
  for (const { path, content, executable } of files) {
    mkdirSync(dirname(join(dir, path)), { recursive: true })
    writeFileSync(join(dir, path), content, { mode: executable ? 0o755 : 0o644 })
  }
}

/** The same files as they were at a git ref. */
export async function filesAtRef(skill: LoadedSkill, ref: string, rubricPaths: string[]): Promise<SkillFile[]> {
  const refuse = (fault: string) =>
    new UserError('eval.bad-ref', `--baseline-ref ${ref}: ${fault}`, {
      hint: 'Name a branch, tag or commit that has the skill at the same path. In CI, fetch it first.',
    })
  const dir = realPath(skill.dir)
  const { root } = await openRepository(dir).catch(() => Promise.reject(refuse(`${dir} is not in a git repository`)))
  const commit = (
    await tryGit(root, ['rev-parse', '--verify', '--quiet', `${ref.replace(/^-/, ' ')}^{commit}`])
  ).stdout.trim()
  if (!commit) throw refuse(`${root} has no such commit`)
  return withScratchDir(async (scratch) => {
    const old = join(scratch, 'skill')
    // Through an index of its own, which leaves the user's alone and keeps binary files whole.
    const $ = shellIn(root, { nothrow: true, env: { GIT_INDEX_FILE: join(scratch, 'index') } })
    const { exitCode } = await $`git read-tree --no-sparse-checkout ${commit}:${relative(root, dir)} &&
      git checkout-index --all --prefix=${old}/`
    const file = exitCode === 0 ? skillFileAmong(readdirSync(old)) : undefined
    if (!file) throw refuse(`it has no ${join(relative(root, dir), SKILL_FILE)}`)
    return filesOf(
      loadSkill(join(old, file)),
      rubricPaths.map((path) => join(old, relative(dir, path))),
    )
  })
}
