import { descriptionOnly, type Host, inHome, projectRoots } from './host.ts'

export const gemini: Host = {
  title: 'Gemini CLI',
  keys: ['name', 'description'],
  errors: ['utf-16', 'leading-blank', 'file-name', 'yaml-comment'],
  catalog: {
    roots: (where) => [
      ['managed', inHome('.gemini/skills')],
      ['managed', inHome('.agents/skills')],
      ...projectRoots(where, '.gemini/skills'),
      ...projectRoots(where, '.agents/skills'),
    ],
    depth: 1,
    needs: ['name', 'description'],
    hides: [],
    describe: descriptionOnly,
    unit: 'characters',
  },
}
