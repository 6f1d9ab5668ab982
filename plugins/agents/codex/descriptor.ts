import type { AgentDefinition } from '../../../hooks/agent.ts'

export const codex: AgentDefinition = {
  id: 'codex',
  name: 'Codex',
  target: 'codex',
  skillsDir: '.agents/skills',
  homeSkillDirs: ['.agents/skills', '.codex/skills', '$CODEX_HOME/skills'],
  invokesSkills: true,
  // It reads and searches with its shell. It loads a skill with that too, which is shown as a call of Skill.
  tools: {
    AskUserQuestion: ['request_user_input_async', 'request_user_input'],
    Bash: ['exec_command'],
    Edit: ['apply_patch'],
    Skill: [],
    Task: ['spawn_agent'],
    WebSearch: ['web_search'],
    Write: ['apply_patch'],
  },
  inputKeys: { Task: { message: 'prompt' } },
  foreignModels: /^(?:opus$|sonnet$|haiku$|claude-)/i,
  installCommand: 'npm install -g @openai/codex',
  signInAdvice:
    'sign in with `codex login`, or set CODEX_API_KEY (a sign-in that is kept in the keyring is not seen: set cli_auth_credentials_store = "file" first)',
}
