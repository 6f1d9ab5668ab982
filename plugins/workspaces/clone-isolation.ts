import { dirname } from 'node:path'
import { definePlugin } from '../../hooks/index.ts'

// With no remote, a push cannot reach the user's repository either. Its local identity is not cloned, so it is copied.
const CLONE = `set -e
git clone --quiet --shared --no-checkout -- "$REPO" "$CLONE"
cd "$CLONE"
git remote | while read -r remote; do git remote remove "$remote"; done
git checkout --quiet --no-track -B "$BRANCH" "$REF"
git fetch --quiet --update-head-ok "$REPO" '+refs/heads/*:refs/heads/*' '+refs/remotes/*:refs/remotes/*' "^refs/heads/$BRANCH"
for key in user.name user.email; do
  if value=$(git -C "$REPO" config "$key"); then git config "$key" "$value"; fi
done`

/** Gives each run a clone that shares only objects, so that its agent cannot move the user's branches or pop their stash. */
export function cloneIsolation() {
  return definePlugin({
    name: 'clone-isolation',
    apply(hooks) {
      hooks.worktreeCreate.tap('clone-isolation', async ({ repo, path, branch, ref, kind }, { exec, config }) => {
        // What is asked for then keeps a run further apart than a clone does.
        if (kind && !config.disable.includes('git-worktree')) return undefined
        const { exitCode, stderr } = await exec(CLONE, {
          purpose: 'checkout',
          cwd: repo,
          allowRead: [repo],
          allowWrite: [dirname(path)],
          env: { REPO: repo, CLONE: path, BRANCH: branch, REF: ref },
        })
        if (exitCode !== 0) throw new Error(`${repo} could not be cloned: ${stderr.trim()}`)
        return true
      })
      // The folder is all that there is, and that is deleted for every provider.
      hooks.worktreeRemove.tap('clone-isolation', () => true)
    },
  })
}
