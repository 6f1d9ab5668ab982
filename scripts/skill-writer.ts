#!/usr/bin/env node
import { command } from '../lib/cli/command.ts'
import { AGENT_FLAGS, FINDINGS_FLAGS, RUNS_FLAG, TARGET_FLAG as target } from '../lib/cli/flags.ts'
import { main } from '../lib/cli/main.ts'

const scope = { type: 'text', value: 'NAME', required: true, help: 'The name of the scope' } as const
const skill = { required: true, help: "A skill's name, alias or path" } as const
const threshold = {
  type: 'number',
  value: 'RATE',
  min: 0,
  max: 1,
  help: 'The pass rate for Ready (default: 0.9)',
} as const
const out = {
  type: 'text',
  value: 'DIR',
  help: 'Keep runs and reports here (default: ~/.claude/skill-tests/SKILL)',
} as const

const repository = {
  type: 'text',
  value: 'REPO',
  help: 'The repository (default: the current one, or an empty one)',
} as const
const spending = {
  yes: { type: 'switch', help: 'Run it; without this, only the plan is shown' },
  concurrency: {
    type: 'number',
    value: 'N',
    whole: true,
    max: 64,
    help: 'Keep this many runs going',
  },
  maxCost: { type: 'number', value: 'USD', help: 'Start no run once this command has spent this much' },
} as const
const triggerFlags = {
  queries: {
    type: 'text',
    value: 'FILE',
    help: "[{query, should_trigger}] (default: the skill's evals/trigger-queries.json)",
  },
  runs: { ...RUNS_FLAG, help: 'Runs for each query (default: 3)' },
  turns: {
    type: 'number',
    value: 'N',
    whole: true,
    max: 100,
    help: 'A load within this many turns counts (default: 5)',
  },
  model: { type: 'text', value: 'MODEL', help: "The model (default: the CLI's)" },
  dir: repository,
  ...spending,
  resume: { type: 'switch', help: 'Finish the latest run, and try what failed again' },
  run: { type: 'text', value: 'ID', help: 'The run to resume, if not the latest' },
  out,
  ...AGENT_FLAGS,
} as const

void main({
  name: 'skill-writer',
  summary: 'Write, check and package agent skills, test them with a fresh agent, and measure whether they help.',
  commands: {
    init: command({
      summary: 'Write a config, and install the skills that teach an agent these scripts',
      example: '--global',
      flags: {
        global: { type: 'switch', help: 'At home, and not in this project' },
        overwrite: { type: 'switch', help: 'Replace files that have been edited' },
      },
      run: async (input, ctx) => (await import('../lib/skills/author/init.ts')).initProject(input, ctx),
    }),
    create: command({
      summary: "Write a new skill's folder",
      example: 'release-notes --pattern workflow --resources references',
      args: { name: { required: true, help: 'Lowercase letters, digits and hyphens' } },
      flags: {
        pattern: {
          type: 'text',
          value: 'PATTERN',
          choices: ['workflow', 'task', 'reference'],
          help: 'The shape of the body; the first is the default',
        },
        description: { type: 'text', value: 'TEXT', help: 'What it does, and when to use it' },
        resources: { type: 'list', value: 'KINDS', help: 'Folders to start, from scripts,references,assets' },
        context: { type: 'text', value: 'CONTEXT', choices: ['inline', 'fork'], help: 'fork runs it in a subagent' },
        path: { type: 'text', value: 'DIR', help: "Where its folder goes (default: the project's .claude/skills)" },
        overwrite: { type: 'switch', help: "Replace an existing skill's SKILL.md" },
      },
      run: async (input, ctx) => (await import('../lib/skills/author/create.ts')).createSkill(input, ctx),
    }),
    validate: command({
      summary: 'Find the faults in skills, or in whole trees of them',
      example: '.claude/skills --target claude-code --fix',
      args: { path: { many: true, help: 'A skill, or a folder to search (default: the current one)' } },
      flags: {
        target,
        fix: { type: 'switch', help: 'Mend what is mechanical' },
        ...FINDINGS_FLAGS,
      },
      run: async (input, ctx) => (await import('../lib/skills/check/validate.ts')).validateSkills(input, ctx),
    }),
    catalog: command({
      summary: 'List the installed skills as an agent will see them',
      example: '--host claude-code',
      flags: {
        host: {
          type: 'text',
          value: 'NAME',
          choices: ['claude-code', 'hope', 'codex', 'openclaw'],
          help: "Use this host's folders, order and budget",
        },
        prompt: { type: 'switch', help: 'Print only the text to hand to a model' },
      },
      run: async (input, ctx) => (await import('../lib/skills/catalog/catalog.ts')).showCatalog(input, ctx),
    }),
    show: command({
      summary: "Print a skill's body or a bundled file, with the tokens of each tier",
      example: 'release-notes references/format.md',
      args: { name: skill, resource: { help: "A file's path within the skill" } },
      run: async (input, ctx) => (await import('../lib/skills/catalog/show.ts')).showSkill(input, ctx),
    }),
    run: command({
      summary: 'Invoke a skill as a slash command would',
      example: 'release-notes 1.2',
      args: {
        name: skill,
        args: { many: true, help: "The skill's arguments; put -- before any that look like flags" },
      },
      flags: AGENT_FLAGS,
      run: async (input, ctx) => (await import('../lib/skills/invoke/run.ts')).runSkill(input, ctx),
    }),
    package: command({
      summary: 'Validate a skill and write its .skill archive',
      example: './release-notes --target claude-upload --out dist',
      args: { skill },
      flags: {
        target,
        out: { type: 'text', value: 'DIR', help: 'Where the archive goes (default: the current folder)' },
      },
      run: async (input, ctx) => (await import('../lib/skills/author/package.ts')).packageSkill(input, ctx),
    }),
    test: command({
      summary: 'Run a prompt with a fresh agent in a new git worktree',
      example: '--scope notes --skill ./release-notes "Write the notes for 1.2"',
      args: { prompt: { required: true, stdin: true, help: 'The task for the agent' } },
      flags: {
        scope: { ...scope, help: 'The name of the scope; an existing one is made anew' },
        dir: { type: 'text', value: 'REPO', help: 'The repository (default: the current one)' },
        skill: { type: 'text', value: 'PATH', help: 'Give the agent this SKILL.md or skill folder' },
        without: { type: 'list', value: 'NAME', help: 'Hide this installed skill' },
        ...AGENT_FLAGS,
      },
      run: async (input, ctx) => (await import('../lib/scopes/test.ts')).testSkill(input, ctx),
    }),
    ask: command({
      summary: "Continue a scope's conversation",
      example: '--scope notes --json "Why did you leave out the date?"',
      args: { question: { required: true, stdin: true, help: 'What to say to the agent' } },
      flags: { scope, ...AGENT_FLAGS },
      run: async (input, ctx) => (await import('../lib/scopes/ask.ts')).askAgent(input, ctx),
    }),
    history: command({
      summary: "Show a scope's messages, tool calls, changed files and cost",
      example: '--scope notes',
      flags: { scope },
      run: async (input, ctx) => (await import('../lib/scopes/history.ts')).showHistory(input.scope, ctx),
    }),
    scopes: command({
      summary: 'List the scopes',
      example: '--json',
      run: async (_, ctx) => (await import('../lib/scopes/list.ts')).listScopes(ctx),
    }),
    clean: command({
      summary: "Remove a scope's worktree, branch and folder",
      example: '--scope notes',
      flags: {
        scope: { ...scope, required: false },
        all: { type: 'switch', help: 'Remove every scope; with --dir, every scope of that repository' },
        dir: { type: 'text', value: 'REPO', help: "Where to look for the branch if the scope's folder is gone" },
      },
      run: async (input, ctx) => (await import('../lib/scopes/clean.ts')).cleanScopes(input, ctx),
    }),
    eval: command({
      summary: 'Measure whether a skill helps, against a baseline without it',
      example: './release-notes --runners 3 --baselines 3 --yes',
      args: { skill },
      flags: {
        scenarios: { type: 'text', value: 'PATH', help: 'A scenario file, an evals.json or a folder of them' },
        only: { type: 'list', value: 'GLOB', help: 'Run only the scenarios of this name' },
        dir: repository,
        runners: { ...RUNS_FLAG, help: 'Runs with the skill, for each scenario (default: 2)' },
        baselines: { ...RUNS_FLAG, min: 0, help: 'Runs without it (default: 1)' },
        baselineRef: { type: 'text', value: 'GIT_REF', help: "Add the skill's older version as an arm" },
        threshold,
        ...spending,
        resume: { type: 'switch', help: 'Finish the latest eval, and try its failed runs again' },
        regrade: { type: 'switch', help: "Grade the latest eval's transcripts by today's criteria" },
        run: { type: 'text', value: 'ID', help: 'The eval to resume or regrade, if not the latest' },
        shard: { type: 'text', value: 'I/N', help: 'Run one part of the scenarios' },
        out,
        ...AGENT_FLAGS,
      },
      run: async (input, ctx) => (await import('../lib/evals/eval.ts')).evaluateSkill(input, ctx),
    }),
    report: command({
      summary: "Write one report from an eval's shards",
      example: '--merge shard-1 shard-2',
      args: { dir: { required: true, many: true, help: 'A folder that holds evals' } },
      flags: { merge: { type: 'switch', help: 'Merge the folders; this is also the default' }, threshold, out },
      run: async (input, ctx) => (await import('../lib/evals/merge.ts')).mergeReports(input, ctx),
    }),
    trigger: command({
      summary: 'Measure whether an agent loads a skill when it should, and only then',
      example: './release-notes --yes',
      args: { skill },
      flags: triggerFlags,
      run: async (input, ctx) => (await import('../lib/evals/triggers/trigger.ts')).testTriggers(input, ctx),
    }),
    improve: command({
      summary: 'Have a model find a description that triggers better',
      example: './release-notes --rounds 3 --yes',
      args: { skill },
      flags: {
        rounds: { type: 'number', value: 'N', whole: true, max: 20, help: 'How many proposals to try (default: 3)' },
        write: { type: 'switch', help: 'Put the best description into the SKILL.md' },
        ...triggerFlags,
      },
      run: async (input, ctx) => (await import('../lib/evals/triggers/improve.ts')).improveDescription(input, ctx),
    }),
    doctor: command({
      summary: 'Check git, the Claude Code CLI, sign-in and the config',
      example: '',
      survivesBadConfig: true,
      run: async (_, ctx) => (await import('../lib/doctor/doctor.ts')).runDoctor(ctx),
    }),
  },
})
