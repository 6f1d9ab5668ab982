import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { removeTree } from '../core/files/write.ts'
import { shellIn } from '../core/process/git.ts'
import type { SentRepository } from '../runs/queue/message-schema.ts'

/** There is no LFS server to ask, so its files stay pointers, as the report says. */
const WITHOUT_LFS = '[filter "lfs"]\n\tsmudge =\n\tclean =\n\tprocess =\n\trequired = false\n'

/** An agent's commits must not fail because a worker's machine has nobody's name. */
const IDENTITY = '[user]\n\tname = Developer\n\temail = developer@example.com\n'

/** Makes a repository in `dir` from what a command sent, and gives that folder. It checks nothing out. */
export async function unpackRepository(
  dir: string,
  sent: SentRepository | null,
  fetchPack: (hash: string) => Promise<Buffer>,
) {
  try {
    const gitDir = join(dir, '.git')
    const $ = shellIn(dir, { env: { GIT_DEFAULT_HASH: (sent?.commit.length ?? 0) > 40 ? 'sha256' : 'sha1' } })
    await $`git init --quiet --template=`
    if (!sent) return dir
    const [pack, refs] = [join(gitDir, 'sent.pack'), join(gitDir, 'sent-refs')]
    writeFileSync(pack, await fetchPack(sent.pack))
    writeFileSync(refs, sent.refs.map(({ name, id }) => `create ${name} ${id}\n`).join(''))
    if (sent.shallow.length > 0) writeFileSync(join(gitDir, 'shallow'), sent.shallow.map((id) => `${id}\n`).join(''))
    mkdirSync(join(gitDir, 'info'))
    writeFileSync(join(gitDir, 'info/exclude'), sent.exclude)
    const git = ['git', '-c', 'core.hooksPath=/dev/null']
    const { stdout: email } = await $`git index-pack --stdin < ${pack} > /dev/null && rm ${pack} &&
      ${git} update-ref --no-deref HEAD ${sent.commit} && ${git} update-ref --stdin < ${refs} &&
      { git config user.email || true; }`
    writeFileSync(join(gitDir, 'config'), WITHOUT_LFS + (email.trim() ? '' : IDENTITY), { flag: 'a' })
    return dir
  } catch (error) {
    removeTree(dir)
    throw error
  }
}
