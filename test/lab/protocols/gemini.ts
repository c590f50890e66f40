/** POST /v1beta/models/MODEL:generateContent and :streamGenerateContent. */
import type { Chunk, HistoryItem, Protocol } from '../lib/types.ts';

interface Content {
  role: string;
  parts: { text?: string; functionResponse?: object }[];
}

interface GenerateContentBody {
  contents: Content[];
  tools?: { functionDeclarations?: { name: string }[] }[];
}

const ERRORS = {
  400: ['INVALID_ARGUMENT', 'Request contains an invalid argument.'],
  401: ['UNAUTHENTICATED', 'API key not valid.'],
  429: ['RESOURCE_EXHAUSTED', 'Resource has been exhausted.'],
  500: ['INTERNAL', 'An internal error has occurred.'],
  503: ['UNAVAILABLE', 'The model is overloaded. Please try again later.'],
};
const USAGE = { promptTokenCount: 1200, candidatesTokenCount: 40, totalTokenCount: 1240 };

function parseContent({ role, parts }: Content): HistoryItem[] {
  if (role !== 'user') return [];
  return parts.map((part) => (part.functionResponse ? { isToolResult: true } : { userText: part.text }));
}

/** A `thought` part must be a complete "**Subject** description", so each one repeats the preceding reasoning. */
async function* convertChunks(chunks: AsyncIterable<Chunk>): AsyncGenerator<object> {
  let thought = '';
  for await (const chunk of chunks) {
    thought = chunk.type === 'thinking' ? thought + chunk.text : '';
    if (chunk.type === 'call') yield { functionCall: { id: chunk.id, name: chunk.name, args: chunk.input } };
    else if (chunk.type === 'text') yield { text: chunk.text };
    else if (/\*\*.+\*\*/.test(thought)) yield { text: thought, thought: true };
  }
}

const buildResponse = (parts: object[], isLast: boolean) => ({
  candidates: [{ index: 0, content: { role: 'model', parts }, ...(isLast && { finishReason: 'STOP' }) }],
  ...(isLast && { usageMetadata: USAGE }),
});

export default {
  parseRequest({ path, body }) {
    if (!/:(streamG|g)enerateContent$/.test(path)) return undefined;
    const declarations = (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []);
    return { history: body.contents.flatMap(parseContent), toolNames: declarations.map((tool) => tool.name) };
  },

  staticResponses: { ':countTokens': { totalTokens: USAGE.promptTokenCount } },

  async sendReply(writer, chunks, { path }) {
    const parts = convertChunks(chunks);
    if (path.endsWith(':generateContent')) return writer.sendJson(buildResponse(await Array.fromAsync(parts), true));
    for await (const part of parts) writer.sendEvent(buildResponse([part], false));
    writer.sendEvent(buildResponse([{ text: '' }], true));
  },

  sendError(writer, requestedStatus) {
    // This API reports overload with status 503.
    const code = requestedStatus === 529 ? 503 : requestedStatus;
    const [status, message] = ERRORS[code];
    writer.sendJson({ error: { code, message, status } }, code);
  },

  sendUsageLimit(writer, resetsAt) {
    const seconds = Math.ceil(resetsAt - Date.now() / 1000);
    const quotaId = 'GenerateRequestsPerDayPerProjectPerModel-FreeTier';
    const details = [
      { '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{ quotaId, quotaValue: '50' }] },
      { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${seconds}s` },
    ];
    const message = `You exceeded your current quota. Please retry in ${seconds}s.`;
    writer.sendJson({ error: { code: 429, message, status: 'RESOURCE_EXHAUSTED', details } }, 429);
  },
} satisfies Protocol<GenerateContentBody>;
