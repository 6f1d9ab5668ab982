// For each agent's CLI, the variables and the settings under which it talks to a scripted model and to nothing else.

import { join } from 'node:path'

const KEY = 'scripted-model'

export interface OfflineSetup {
  env: Record<string, string>
  /** By their paths from the home folder. */
  files?: Record<string, string>
}

const codexConfig = (url: string) => `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false, daemon_auto_start = false }

[model_providers.scripted]
name = "Scripted model"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 0
`

const GEMINI_SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
  // With no model named, a call that chooses one would come first.
  model: { name: 'gemini-2.5-pro' },
}

const openCodeConfig = (url: string) => ({
  $schema: 'https://opencode.ai/config.json',
  provider: {
    scripted: {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: `${url}/v1`, apiKey: KEY },
      models: { model: {} },
    },
  },
  model: 'scripted/model',
  enabled_providers: ['scripted'],
})

export const OFFLINE_AGENTS = {
  claude: (url, home) => ({
    env: {
      CLAUDE_CONFIG_DIR: join(home, '.claude'),
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_MAX_RETRIES: '0',
    },
  }),
  codex: (url) => ({ env: { SCRIPTED_API_KEY: KEY }, files: { '.codex/config.toml': codexConfig(url) } }),
  gemini: (url) => ({
    env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url },
    files: { '.gemini/settings.json': JSON.stringify(GEMINI_SETTINGS, null, 2) },
  }),
  opencode: (url) => ({
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      // It tries to install a package when it starts.
      npm_config_offline: 'true',
    },
    files: { '.config/opencode/opencode.json': JSON.stringify(openCodeConfig(url), null, 2) },
  }),
  copilot: (url) => ({
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_MODEL: 'scripted',
    },
  }),
} satisfies Record<string, (url: string, home: string) => OfflineSetup>

export type OfflineAgent = keyof typeof OFFLINE_AGENTS
