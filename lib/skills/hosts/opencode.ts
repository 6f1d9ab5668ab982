import { descriptionOnly, type Host, inHome, projectRoots } from './host.ts'

export const openCode: Host = {
  title: 'OpenCode',
  keys: ['name', 'description'],
  errors: ['utf-16', 'leading-blank', 'file-name', 'yaml-comment'],
  catalog: {
    roots: (where) => [
      ['managed', inHome('.config/opencode/skills')],
      ['managed', inHome('.agents/skills')],
      ...projectRoots(where, '.opencode/skills'),
      ...projectRoots(where, '.agents/skills'),
    ],
    depth: 3,
    needs: ['name', 'description'],
    hides: [],
    describe: descriptionOnly,
    unit: 'characters',
  },
}
