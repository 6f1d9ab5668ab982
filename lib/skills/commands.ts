import { TARGETS } from '../../hooks/skill.ts'
import { command } from '../core/command.ts'
import { AGENT_FLAGS, FINDINGS_FLAGS, SKILL_ARGUMENT as skill, TARGET_FLAG as target } from '../core/flags.ts'
import { HOST_OF_AGENT, HOSTS_WITH_CATALOG, type InitAgent } from './loading-hosts.ts'

export const skillCommands = {
  init: command({
    summary: "Write a config that finds the repository's skills, and teach an agent these scripts",
    example: '--global',
    flags: {
      agent: {
        type: 'list',
        value: 'NAME',
        choices: Object.keys(HOST_OF_AGENT) as InitAgent[],
        help: 'Install the skills for this agent; the first is the default',
      },
      global: { type: 'switch', help: 'At home, and not in this project' },
      overwrite: { type: 'switch', help: 'Replace files that have been edited' },
    },
    run: async (input, ctx) => (await import('./author/init.ts')).initProject(input, ctx),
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
    run: async (input, ctx) => (await import('./author/create.ts')).createSkill(input, ctx),
  }),
  validate: command({
    summary: 'Find the faults in skills, or in whole trees of them',
    example: '.claude/skills --target claude-code --fix',
    args: { path: { many: true, help: 'A skill, or a folder to search (default: the current one)' } },
    flags: {
      target: {
        ...target,
        choices: [...TARGETS, 'all'],
        help: "Add this host's rules; all says which hosts load each skill",
      },
      fix: { type: 'switch', help: 'Fix what is mechanical' },
      ...FINDINGS_FLAGS,
    },
    run: async (input, ctx) => (await import('./check/validate.ts')).validateGiven(input, ctx),
  }),
  catalog: command({
    summary: 'List the installed skills as an agent will see them',
    example: '--host claude-code',
    flags: {
      host: {
        type: 'text',
        value: 'NAME',
        choices: HOSTS_WITH_CATALOG,
        help: "Use this host's folders, order and budget",
      },
      prompt: { type: 'switch', help: 'Print only the text to hand to a model' },
    },
    run: async (input, ctx) => (await import('./catalog/catalog.ts')).showCatalog(input, ctx),
  }),
  show: command({
    summary: "Print a skill's body or a bundled file, with the tokens of each tier",
    example: 'release-notes references/format.md',
    args: { name: skill, resource: { help: "A file's path within the skill" } },
    run: async (input, ctx) => (await import('./catalog/show.ts')).showSkill(input, ctx),
  }),
  run: command({
    summary: 'Invoke a skill as a slash command would',
    example: 'release-notes 1.2',
    args: {
      name: skill,
      args: { many: true, help: "The skill's arguments; put -- before any that look like flags" },
    },
    flags: AGENT_FLAGS,
    run: async (input, ctx) => (await import('./invoke/run.ts')).runSkill(input, ctx),
  }),
  package: command({
    summary: 'Validate skills and write a .skill archive of each',
    example: './release-notes --target claude-upload --out dist',
    args: { skill: { required: true, many: true, help: "A skill's name, alias or path, or a folder of skills" } },
    flags: {
      target,
      out: { type: 'text', value: 'DIR', help: 'Where the archives go (default: the current folder)' },
    },
    run: async (input, ctx) => (await import('./author/package-several.ts')).packageSkills(input, ctx),
  }),
}
