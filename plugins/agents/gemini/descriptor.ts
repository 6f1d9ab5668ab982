import type { AgentDefinition } from '../../../hooks/agent.ts'

export const gemini: AgentDefinition = {
  id: 'gemini',
  name: 'Gemini CLI',
  target: 'gemini',
  skillsDir: '.agents/skills',
  homeSkillDirs: [
    '.agents/skills',
    '.gemini/skills',
    '$GEMINI_CLI_HOME/.agents/skills',
    '$GEMINI_CLI_HOME/.gemini/skills',
  ],
  tools: {
    Bash: ['run_shell_command'],
    Edit: ['replace'],
    Glob: ['glob', 'list_directory'],
    Grep: ['grep_search'],
    Read: ['read_file'],
    Skill: ['activate_skill'],
    Task: ['invoke_agent'],
    TodoWrite: ['write_todos'],
    WebFetch: ['web_fetch'],
    WebSearch: ['google_web_search'],
    Write: ['write_file'],
  },
  inputKeys: {
    Glob: { dir_path: 'path' },
    Grep: { dir_path: 'path' },
    Skill: { name: 'skill' },
    Task: { agent_name: 'subagent_type' },
  },
  foreignModels: /^(?:opus$|sonnet$|haiku$|claude-)/i,
  installCommand: 'npm install -g @google/gemini-cli',
  signInAdvice: 'start `gemini` once and sign in, or set a valid GEMINI_API_KEY',
}
