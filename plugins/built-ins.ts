import type { Plugin } from '../hooks/plugin.ts'
import { claude } from './agents/claude/descriptor.ts'
import { codex } from './agents/codex/descriptor.ts'
import { cliPlugin } from './agents/common/plugin.ts'
import { copilot } from './agents/copilot/descriptor.ts'
import { gemini } from './agents/gemini/descriptor.ts'
import { openCode } from './agents/opencode/descriptor.ts'

// Every command pays for this file, so each handler loads its code when it is first called.

export const BUILT_INS: Plugin[] = [
  {
    name: 'git-worktree',
    usesGit: true,
    apply(hooks) {
      const load = () => import('./workspaces/git-worktree/worktree.ts')
      hooks.worktreeCreate.tap('git-worktree', async (worktree, ctx) => (await load()).addWorktree(worktree, ctx))
      hooks.worktreeRemove.tap('git-worktree', async (worktree, ctx) => (await load()).deleteWorktree(worktree, ctx))
      hooks.doctorCheck.tap('git-worktree', async ({ report }) =>
        report(await (await import('./workspaces/git-worktree/check.ts')).checkGit()),
      )
    },
  },
  {
    name: 'claude-cli',
    agent: claude,
    supports: ['sandbox', 'cleanRoom', 'limits', 'mocks'],
    apply(hooks) {
      hooks.claudeInvoke.tap('claude-cli', async (request, ctx) =>
        (await import('./agents/claude/invoke.ts')).invokeClaude(request, ctx),
      )
      hooks.doctorCheck.tap('claude-cli', async ({ report }, ctx) =>
        (await import('./agents/claude/check.ts')).checkClaude(report, ctx),
      )
    },
  },
  cliPlugin(codex, async () => (await import('./agents/codex/adapter.ts')).adapter),
  cliPlugin(gemini, async () => (await import('./agents/gemini/adapter.ts')).adapter),
  cliPlugin(openCode, async () => (await import('./agents/opencode/adapter.ts')).adapter),
  cliPlugin(copilot, async () => (await import('./agents/copilot/adapter.ts')).adapter),
  {
    name: 'sandbox',
    apply(hooks) {
      hooks.processPrepare.tap('sandbox', async (request, ctx) =>
        request.sandbox ? (await import('./sandbox/confine.ts')).confine(request, request.sandbox, ctx) : undefined,
      )
      hooks.doctorCheck.tap('sandbox', async ({ report }, ctx) =>
        report(await (await import('./sandbox/bubblewrap.ts')).checkSandbox(ctx)),
      )
    },
  },
  {
    name: 'skill-rules',
    apply(hooks) {
      // Fired once for each of thousands of skills, where even a cached import would add up.
      let rules: Promise<typeof import('./skill-rules/rules.ts')> | undefined
      hooks.skillValidate.tap('skill-rules', async (subject) => {
        rules ??= import('./skill-rules/rules.ts')
        return (await rules).runRules(subject)
      })
    },
  },
  {
    name: 'chain-rules',
    apply(hooks) {
      hooks.chainValidate.tap('chain-rules', async (subject, ctx) =>
        (await import('./chain-rules/rules.ts')).runRules(subject, ctx),
      )
      hooks.skillValidate.tap('chain-rules', async (subject, ctx) => {
        if (!subject.skill.files.some((file) => file.startsWith('chains/'))) return
        await (await import('./chain-rules/skill.ts')).checkChainsOf(subject, ctx)
      })
    },
  },
  {
    name: 'persona',
    apply(hooks) {
      hooks.personaReply.tap('persona', async (question, ctx) =>
        (await import('./graders/persona.ts')).replyInPersona(question, ctx),
      )
    },
  },
  {
    name: 'eval-checks',
    apply(hooks) {
      hooks.evalGrade.tap('eval-checks', async (run, ctx) => {
        await (await import('./graders/checks/checks.ts')).runChecks(run, ctx)
      })
    },
  },
  {
    name: 'model-grader',
    apply(hooks) {
      hooks.evalGrade.tap('model-grader', async (run, ctx) =>
        (await import('./graders/model/grade.ts')).gradeByModel(run, ctx),
      )
    },
  },
  {
    name: 'eval-reports',
    apply(hooks) {
      hooks.evalReport.tap('eval-reports', async (reporting, ctx) =>
        (await import('./reports/reports.ts')).writeReports(reporting, ctx),
      )
      hooks.suiteReport.tap('eval-reports', async (reporting, ctx) =>
        (await import('./reports/reports.ts')).writeSuiteReports(reporting, ctx),
      )
    },
  },
  {
    name: 'route-finders',
    apply(hooks) {
      hooks.routeFind.tap('route-finders', async (search) =>
        (await import('./source-reader/routes/find.ts')).reportRoutes(search),
      )
    },
  },
  {
    name: 'form-reader',
    apply(hooks) {
      hooks.formRead.tap('form-reader', async (search) =>
        (await import('./source-reader/forms/read.ts')).readFormOf(search),
      )
    },
  },
  {
    name: 'import-finder',
    apply(hooks) {
      hooks.importFind.tap('import-finder', async (search) =>
        (await import('./source-reader/app/imports.ts')).reportImports(search),
      )
    },
  },
]
