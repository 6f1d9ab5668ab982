import { definePlugin, type Plugin } from '../hooks/plugin.ts'

// Every command pays for this file, so each handler loads its code when it is first called.

const gitWorktree = definePlugin({
  name: 'git-worktree',
  apply(hooks) {
    const load = () => import('./git-worktree/worktree.ts')
    hooks.worktreeCreate.tap('git-worktree', async (worktree, ctx) => (await load()).addWorktree(worktree, ctx))
    hooks.worktreeRemove.tap('git-worktree', async (worktree, ctx) => (await load()).deleteWorktree(worktree, ctx))
    hooks.doctorCheck.tap('git-worktree', async ({ report }) =>
      report(await (await import('./git-worktree/check.ts')).checkGit()),
    )
  },
})

const claudeCli = definePlugin({
  name: 'claude-cli',
  apply(hooks) {
    hooks.claudeInvoke.tap('claude-cli', async (request, ctx) =>
      (await import('./claude-cli/invoke.ts')).invoke(request, ctx),
    )
    hooks.doctorCheck.tap('claude-cli', async ({ report }, ctx) =>
      (await import('./claude-cli/check.ts')).checkClaude(report, ctx),
    )
  },
})

export const BUILT_INS: Plugin[] = [gitWorktree, claudeCli]
