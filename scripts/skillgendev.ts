#!/usr/bin/env node
import { command } from '../lib/cli/command.ts'
import { AGENT_FLAGS, ROOT_FLAG as root } from '../lib/cli/flags.ts'
import { main } from '../lib/cli/main.ts'

void main({
  name: 'skillgendev',
  summary: "Turn a web app's forms into skills that fill them.",
  commands: {
    routes: command({
      summary: "List the app's pages, and whether each holds a form",
      example: '--root ../shop',
      flags: { root },
      run: async (_, ctx) => (await import('../lib/pages/run/routes.ts')).listRoutes(ctx),
    }),
    generate: command({
      summary: "Write the skill for a page's form, from its code",
      example: '--route /campaigns/42/edit --name edit-campaign',
      flags: {
        route: { type: 'text', value: 'PATH', help: 'The page: its route, or a path that fits it' },
        all: { type: 'switch', help: 'Every page that has a form' },
        name: { type: 'text', value: 'NAME', help: "The skill's name (default: made from the route)" },
        entry: { type: 'text', value: 'FILE', help: "The page's file, for a route that is not found" },
        root,
        analyzer: {
          type: 'text',
          value: 'KIND',
          choices: ['auto', 'static', 'claude', 'file', 'replay'],
          help: 'Who adds what the parser cannot read; the first is the default',
        },
        replayDir: { type: 'text', value: 'DIR', help: 'For replay: the folder that holds SKILL.json' },
        overwrite: { type: 'switch', help: 'Replace an existing skill, keeping your own section' },
        concurrency: { type: 'number', value: 'N', whole: true, max: 32, help: 'Routes at a time (default: 4)' },
        timeout: AGENT_FLAGS.timeout,
      },
      run: async (input, ctx) => (await import('../lib/pages/run/generate.ts')).generateSkills(input, ctx),
    }),
    questions: command({
      summary: 'List what only the developer can say',
      example: 'edit-campaign',
      args: { skill: { help: "Only this skill's" } },
      flags: { root, all: { type: 'switch', help: 'The answered ones too' } },
      run: async (input, ctx) => (await import('../lib/pages/run/questions.ts')).listQuestions(input, ctx),
    }),
    answer: command({
      summary: 'Answer a question',
      example: 'edit-campaign:budget.required yes',
      args: {
        id: { required: true, help: "The question's id" },
        text: { required: true, stdin: true, help: 'The answer' },
      },
      flags: { root },
      run: async (input, ctx) => (await import('../lib/pages/run/questions.ts')).answerQuestion(input, ctx),
    }),
    check: command({
      summary: 'Exit 1 if a skill no longer matches its code',
      example: '--root ../shop',
      args: { skill: { many: true, help: 'A generated skill (default: all)' } },
      flags: { root },
      run: async (input, ctx) => (await import('../lib/pages/run/check.ts')).checkSkills(input.skill, ctx),
    }),
  },
})
