import type { Invocation } from '../../invocation.ts';

export const run = ({ program, connector }: Invocation): Promise<void> => program.serveMcp(connector);
