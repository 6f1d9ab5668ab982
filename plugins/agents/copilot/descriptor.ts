import type { AgentDefinition } from '../../../hooks/agent.ts'

export const copilot: AgentDefinition = {
  id: 'copilot',
  name: 'Copilot CLI',
  target: 'copilot',
  skillsDir: '.github/skills',
  homeSkillDirs: ['.agents/skills', '.copilot/skills', '$COPILOT_HOME/skills'],
  tools: {
    Bash: ['bash'],
    Edit: ['edit', 'apply_patch'],
    Glob: ['glob'],
    Grep: ['grep', 'rg'],
    Read: ['view'],
    Skill: ['skill'],
    Task: ['task'],
    WebFetch: ['web_fetch'],
    WebSearch: ['web_search'],
    Write: ['create'],
  },
  inputKeys: {
    Edit: { path: 'file_path', old_str: 'old_string', new_str: 'new_string' },
    Read: { path: 'file_path' },
    Task: { agent_type: 'subagent_type' },
    Write: { path: 'file_path', file_text: 'content' },
  },
  installCommand: 'npm install -g @github/copilot',
  signInAdvice: 'sign in with `copilot login`, or set a valid COPILOT_GITHUB_TOKEN',
}
