import { join, relative } from 'node:path'
import { UserError } from '../core/errors.ts'
import { isInside, namesIn, realPath } from '../core/files/paths.ts'
import { withScratchDir } from '../core/files/scratch.ts'
import { shellIn } from '../core/process/git.ts'
import { findCommit, openRepository } from '../scopes/repository.ts'
import { namesOf } from '../skills/names.ts'
import { type LoadedSkill, loadSkill } from '../skills/read/load.ts'
import { SKILL_FILE, skillFileAmong } from '../skills/skill-file.ts'
import { type HomePlugin, readPluginFiles, readSkillFiles, type SkillFile } from '../skills/skill-files.ts'

/** The files of the skill, and of the plugin around it, as they were at a git ref. */
export async function readFilesAtRef(
  skill: LoadedSkill,
  plugin: HomePlugin | undefined,
  ref: string,
  rubricPaths: string[],
): Promise<{ files: SkillFile[]; pluginFiles: SkillFile[] }> {
  const refuse = (fault: string) =>
    new UserError('eval.bad-ref', `--baseline-ref ${ref}: ${fault}`, {
      hint: 'Name a branch, tag or commit that has the skill at the same path. In CI, fetch it first.',
    })
  const dir = realPath(skill.dir)
  const { root } = await openRepository(dir).catch(() => Promise.reject(refuse(`${dir} is not in a git repository`)))
  return withScratchDir(async (scratch) => {
    // An index of its own leaves the user's alone, and checking out from one keeps binary files whole.
    const $ = shellIn(root, { nothrow: true, env: { GIT_INDEX_FILE: join(scratch, 'index') } })
    const commit = await findCommit(root, ref)
    if (!commit) throw refuse(`${root} has no such commit`)
    if (plugin && !isInside(root, plugin.root)) throw refuse(`the plugin ${plugin.root} is not in ${root}`)
    const top = plugin?.root ?? dir
    const thenAt = (path: string) => join(scratch, 'files', relative(top, path))
    const old = thenAt(dir)
    const { exitCode } = await $`git read-tree --no-sparse-checkout ${commit}:${relative(root, top)} &&
      git checkout-index --all --prefix=${thenAt(top)}/`
    const file = exitCode === 0 ? skillFileAmong(namesIn(old)) : undefined
    if (!file) throw refuse(`it has no ${join(relative(root, dir), SKILL_FILE)}`)
    const oldRubricPaths = rubricPaths.filter((path) => isInside(top, path)).map(thenAt)
    return {
      files: readSkillFiles(loadSkill(join(old, file)), oldRubricPaths),
      pluginFiles: plugin ? readPluginFiles({ ...plugin, root: thenAt(top) }, namesOf(skill.path), oldRubricPaths) : [],
    }
  })
}
