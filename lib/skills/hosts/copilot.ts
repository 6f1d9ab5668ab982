import { descriptionOnly, type Host, inHome, projectRoots } from './host.ts'

export const copilot: Host = {
  title: 'Copilot CLI',
  keys: ['name', 'description', 'disable-model-invocation'],
  errors: ['utf-16', 'leading-blank', 'file-name', 'yaml-comment'],
  catalog: {
    roots: (where) => [
      ['managed', inHome('.copilot/skills')],
      ['managed', inHome('.agents/skills')],
      ...projectRoots(where, '.github/skills'),
      ...projectRoots(where, '.agents/skills'),
    ],
    depth: 3,
    needs: ['name', 'description'],
    hides: [],
    describe: descriptionOnly,
    unit: 'characters',
  },
}
