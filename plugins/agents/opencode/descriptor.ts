import type { AgentDefinition } from '../../../hooks/agent.ts'

export const openCode: AgentDefinition = {
  id: 'opencode',
  name: 'OpenCode',
  target: 'opencode',
  skillsDir: '.agents/skills',
  homeSkillDirs: [
    '.agents/skills',
    '.claude/skills',
    '.config/opencode/skills',
    '.opencode/skills',
    '$XDG_CONFIG_HOME/opencode/skills',
  ],
  tools: {
    Bash: ['bash'],
    Edit: ['edit', 'apply_patch'],
    Glob: ['glob'],
    Grep: ['grep'],
    Read: ['read'],
    Skill: ['skill'],
    Task: ['task'],
    TodoWrite: ['todowrite'],
    WebFetch: ['webfetch'],
    WebSearch: ['websearch'],
    Write: ['write'],
  },
  inputKeys: {
    Edit: { filePath: 'file_path', oldString: 'old_string', newString: 'new_string' },
    Read: { filePath: 'file_path' },
    Skill: { name: 'skill' },
    Write: { filePath: 'file_path' },
  },
  // Its models are named PROVIDER/MODEL.
  foreignModels: /^[^/]+$/,
  installCommand: 'npm install -g opencode-ai',
  signInAdvice: "sign in with `opencode auth login`, or set your provider's key",
}
