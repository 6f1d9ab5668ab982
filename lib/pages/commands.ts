import { command } from '../core/command.ts'
import { AGENT_FLAGS, ROOT_FLAG as root } from '../core/flags.ts'

const skill = { required: true, help: "A generated skill's name, or the path of its folder" } as const
export const url = { type: 'text', value: 'URL', help: "The app's dev address, to which the route is added" } as const
const storageState = { type: 'text', value: 'FILE', help: "A signed-in state, in Playwright's format" } as const
const values = { type: 'text', value: 'FILE|JSON', help: 'The values, by key' } as const
const allow = {
  type: 'list',
  value: "'METHOD PATH'",
  help: 'A request that only reads, and so is not blocked',
} as const
const wait = {
  type: 'number',
  value: 'SECONDS',
  max: 600,
  help: 'The longest wait for a field or option (default: 5)',
} as const

export const pageCommands = {
  routes: command({
    summary: "List the app's pages, and whether each holds a form",
    example: '--root ../shop',
    flags: { root },
    run: async (_, ctx) => (await import('./commands/routes.ts')).listRoutes(ctx),
  }),
  generate: command({
    summary: "Write the skill for a page's form, from its code or from the running page",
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
      form: { type: 'text', value: 'NAME', help: 'Which form, on a page that has several' },
      live: { type: 'switch', help: 'Read the running page at --url; with no --route, that alone' },
      xy: { type: 'switch', help: 'Open the page too, and measure it' },
      url,
      open: { type: 'list', value: 'SELECTOR|text:LABEL', help: 'A click that reveals the form' },
      storageState,
      values: { ...values, help: 'Values to type in the running page, in place of samples' },
      allow,
      concurrency: { type: 'number', value: 'N', whole: true, max: 32, help: 'Routes at a time (default: 4)' },
      timeout: AGENT_FLAGS.timeout,
    },
    run: async (input, ctx) => (await import('./commands/generate.ts')).generateSkills(input, ctx),
  }),
  verify: command({
    summary: 'Prove a skill in a browser with sample values; it never submits',
    example: 'edit-campaign --url http://localhost:3000',
    args: { skill },
    flags: { url, values: { ...values, help: 'Values to use in place of samples' }, root, storageState, wait, allow },
    run: async (input, ctx) => (await import('./commands/verify.ts')).verifySkill(input, ctx),
  }),
  fill: command({
    summary: "Run a skill's fill call in a browser",
    example: `edit-campaign --url http://localhost:3000 --values '{"title": "Spring"}'`,
    args: { skill },
    flags: {
      url,
      values: { ...values, required: true, help: 'The values by key, or many rows as CSV or a JSON list' },
      root,
      cdp: { type: 'text', value: 'ENDPOINT', help: 'Use this running browser, and leave it open' },
      submit: { type: 'switch', help: 'Submit the form if every field is ok, and give a receipt' },
      expect: { type: 'text', value: 'TEXT', help: 'What the page says when a submit has worked' },
      resume: { type: 'switch', help: 'Leave out the rows that were submitted before' },
      again: { type: 'switch', help: 'Submit those rows too, a second time' },
      allow: { ...allow, help: 'A request that only reads, and so is not blocked while rows are checked' },
      passwords: { type: 'switch', help: 'Type passwords too, as for a test account' },
      storageState,
      wait,
    },
    run: async (input, ctx) => (await import('./commands/fill.ts')).fillForm(input, ctx),
  }),
  login: command({
    summary: 'Open a window to sign in, and keep the signed-in state',
    example: '--url http://localhost:3000',
    flags: {
      url,
      storageState: { ...storageState, help: 'Keep this state, and open no window' },
      foreground: { type: 'switch', help: 'Return only when the window is closed' },
      root,
    },
    run: async (input, ctx) => (await import('./commands/login.ts')).logIn(input, ctx),
  }),
  questions: command({
    summary: 'List what only the developer can say',
    example: 'edit-campaign',
    args: { skill: { help: "Only this skill's" } },
    flags: { root, all: { type: 'switch', help: 'The answered ones too' } },
    run: async (input, ctx) => (await import('./commands/questions.ts')).listQuestions(input, ctx),
  }),
  answer: command({
    summary: 'Answer a question',
    example: 'edit-campaign:budget.required yes',
    args: {
      id: { required: true, help: "The question's id" },
      text: { required: true, stdin: true, help: 'The answer' },
    },
    flags: { root },
    run: async (input, ctx) => (await import('./commands/questions.ts')).answerQuestion(input, ctx),
  }),
  check: command({
    summary: 'Exit 1 if a skill no longer matches its code, or the running page',
    example: '--root ../shop',
    args: { skill: { many: true, help: 'A generated skill (default: all)' } },
    flags: { root, url, storageState, allow },
    run: async (input, ctx) => (await import('./commands/check.ts')).checkSkills(input, ctx),
  }),
}
