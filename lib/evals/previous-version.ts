import { readdirSync } from 'node:fs'
import { join, relative } from 'node:path'
import { UserError } from '../core/errors.ts'
import { realPath } from '../core/files/paths.ts'
import { withScratchDir } from '../core/files/scratch.ts'
import { shellIn } from '../core/process/git.ts'
import { readSkillFiles, type SkillFile } from '../runs/kept-copies.ts'
import { openRepository } from '../scopes/repository.ts'
import { type LoadedSkill, loadSkill } from '../skills/read/load.ts'
import { SKILL_FILE, skillFileAmong } from '../skills/skill-file.ts'

/** The skill's files as they were at a git ref. */
export async function readFilesAtRef(skill: LoadedSkill, ref: string, rubricPaths: string[]): Promise<SkillFile[]> {
  const refuse = (fault: string) =>
    new UserError('eval.bad-ref', `--baseline-ref ${ref}: ${fault}`, {
      hint: 'Name a branch, tag or commit that has the skill at the same path. In CI, fetch it first.',
    })
  const dir = realPath(skill.dir)
  const { root } = await openRepository(dir).catch(() => Promise.reject(refuse(`${dir} is not in a git repository`)))
  return withScratchDir(async (scratch) => {
    // An index of its own leaves the user's alone, and checking out from one keeps binary files whole.
    const $ = shellIn(root, { nothrow: true, env: { GIT_INDEX_FILE: join(scratch, 'index') } })
    // git would take a ref that starts with a dash for an option.
    const revision = `${ref.replace(/^-/, ' ')}^{commit}`
    const commit = (await $`git rev-parse --verify --quiet ${revision}`).stdout.trim()
    if (!commit) throw refuse(`${root} has no such commit`)
    const old = join(scratch, 'skill')
    const { exitCode } = await $`git read-tree --no-sparse-checkout ${commit}:${relative(root, dir)} &&
      git checkout-index --all --prefix=${old}/`
    const file = exitCode === 0 ? skillFileAmong(readdirSync(old)) : undefined
    if (!file) throw refuse(`it has no ${join(relative(root, dir), SKILL_FILE)}`)
    const oldRubricPaths = rubricPaths.map((path) => join(old, relative(dir, path)))
    return readSkillFiles(loadSkill(join(old, file)), oldRubricPaths)
  })
}
