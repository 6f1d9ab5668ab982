export const PERMISSION_MODES = [
  'acceptEdits',
  'auto',
  'bypassPermissions',
  'default',
  'dontAsk',
  'manual',
  'plan',
] as const

/** The longest delay that a timer can hold: about 24 days. */
export const MAX_TIMEOUT_SECONDS = 2_000_000

export const MAX_RUNS_AN_ARM = 500

export const WORKSPACES = ['private', 'worktree'] as const
export const LOAD_MODES = ['native', 'attach', 'auto'] as const

const text = { type: 'string', minLength: 1 } as const
const texts = { type: 'array', items: text } as const

export const configSchema = {
  $id: 'config.json',
  type: 'object',
  additionalProperties: false,
  properties: {
    $schema: { type: 'string' },
    plugins: { type: 'array', description: 'Plugins, in the order in which they are asked.' },
    disable: { ...texts, description: 'Names of built-in plugins to switch off.' },
    agent: { ...text, description: 'The agent of test, eval, trigger, improve and doctor. Default: claude.' },
    agents: {
      type: 'object',
      description: 'By the id of an agent other than Claude Code, its settings.',
      additionalProperties: {
        type: 'object',
        additionalProperties: false,
        properties: {
          bin: { ...text, description: 'Its CLI: a command on PATH, or a path.' },
          model: { ...text, description: 'The model of a call that names none.' },
        },
      },
    },
    claude: {
      type: 'object',
      additionalProperties: false,
      properties: {
        bin: { ...text, description: 'The Claude Code CLI: a command on PATH, or a path.' },
        permissionMode: { enum: PERMISSION_MODES, description: 'Run in this mode, and do not skip permissions.' },
        allowedTools: { ...texts, description: 'Grant these tools, and do not skip permissions.' },
        timeoutSeconds: { type: 'number', exclusiveMinimum: 0, maximum: MAX_TIMEOUT_SECONDS },
      },
    },
    skills: {
      type: 'object',
      additionalProperties: false,
      properties: {
        collectionDirs: {
          ...texts,
          description: "The folders of the repository's own skills, which no host reads. A * is any one folder.",
        },
        extraDirs: { ...texts, description: 'More folders of skills, lowest precedence first.' },
        managedDir: { ...text, description: "The user's own skills." },
        projectDir: { ...text, description: "The project's skills." },
        settings: { type: 'object', description: "What a skill's requires.config looks in." },
        apiKeys: { type: 'object', description: "By skillKey or name: the value for a skill's primaryEnv." },
        rules: { type: 'object', additionalProperties: { enum: ['off', 'warning', 'error'] } },
        toolNames: {
          type: 'object',
          additionalProperties: text,
          description: "Other hosts' tool names, mapped to the CLI's.",
        },
      },
    },
    evals: {
      type: 'object',
      additionalProperties: false,
      properties: {
        dir: { ...text, description: "Holds each skill's scenarios, runs and reports." },
        runners: { type: 'integer', minimum: 1, maximum: MAX_RUNS_AN_ARM },
        baselines: { type: 'integer', minimum: 0, maximum: MAX_RUNS_AN_ARM },
        threshold: { type: 'number', minimum: 0, maximum: 1 },
        maxReplies: { type: 'integer', minimum: 0, description: 'How often the simulated user answers in one run.' },
        consent: { type: 'boolean', description: 'Run without --yes.' },
        reuseDays: {
          type: 'number',
          exclusiveMinimum: 0,
          maximum: 3650,
          description: 'How long a suite reuses a run. Default: 7.',
        },
        graderAgent: { ...text, description: 'The agent that grades, if not the one under test.' },
        personaAgent: { ...text, description: 'The agent that plays the user, if not the one under test.' },
        workspace: { enum: WORKSPACES, description: 'A private repository for each run, or a worktree of yours.' },
        load: { enum: LOAD_MODES, description: 'How the runs of eval get the skill.' },
        cleanRoom: { type: 'boolean', description: 'Run without your own CLAUDE.md, hooks and MCP servers.' },
        maxTurns: { type: 'integer', minimum: 1, description: 'The most model calls in one run.' },
        maxRunCost: { type: 'number', exclusiveMinimum: 0, description: 'The most dollars in one run.' },
      },
    },
    sandbox: {
      type: 'object',
      additionalProperties: false,
      properties: {
        enabled: { type: 'boolean', description: 'Confine every run, as --sandbox does.' },
        bin: { ...text, description: 'bubblewrap: a command on PATH, or a path.' },
        allowHosts: {
          type: 'array',
          items: { type: 'string', pattern: '^(\\*\\.)?[\\w.-]+(:\\d+)?$' },
          description: 'What a run may reach besides the model: example.com, *.example.com or localhost:3000.',
        },
        allowRead: { ...texts, description: 'More files and folders that a run may read.' },
        allowEnv: { ...texts, description: 'Variables that a run gets although they hold secrets.' },
      },
    },
    queue: {
      type: 'object',
      additionalProperties: false,
      properties: {
        graceSeconds: {
          type: 'number',
          minimum: 1,
          maximum: 3600,
          description:
            'How long to wait for Redis or a worker, and how long others wait for this process. Default: 30.',
        },
        notSecret: {
          ...texts,
          description: 'Globs of files that may be sent although they look like they hold a secret.',
        },
      },
    },
    chains: {
      type: 'object',
      additionalProperties: false,
      properties: {
        sessionsDir: { ...text, description: "Holds chain-loader's sessions." },
        allowDirs: { ...texts, description: 'More folders that chains may read from.' },
        allowEnv: { ...texts, description: 'The environment variables that $env: preloads may read.' },
        allowCommands: {
          type: ['boolean', 'array'],
          items: text,
          description: "The checks of chains' steps that may run, each as it is written; true for all.",
        },
      },
    },
    pages: {
      type: 'object',
      additionalProperties: false,
      properties: {
        url: { ...text, description: "The app's dev address." },
        browser: { ...text, description: 'Chromium or Chrome: a command on PATH, or a path.' },
        skillsDir: { ...text, description: 'Where skillgendev writes skills.' },
        allowRequests: {
          type: 'array',
          items: text,
          description: 'Requests that only read, and so are not blocked, as "POST /api/search".',
        },
      },
    },
    scopes: {
      type: 'object',
      additionalProperties: false,
      properties: { dir: { ...text, description: 'The folder that holds the scopes.' } },
    },
  },
} as const
