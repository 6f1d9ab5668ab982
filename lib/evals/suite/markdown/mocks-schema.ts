import { mockServerShape } from '../../mocks/schema.ts'

export const mockServerSchema = { $id: 'internal/scenario-mock-server.json', ...mockServerShape } as const
