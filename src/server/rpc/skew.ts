/** Serves a client of another version if its request is supported. Otherwise the error states which side is older. */
import { toSingleLine } from '../../base/text.ts';
import { ApiError } from '../../protocol/errors.ts';
import { type MethodName, methods } from '../../protocol/methods.ts';
import { BUILD, type Build, describeVersionSkew } from '../../protocol/version.ts';
import type { Request } from '../../protocol/wire.ts';

function findIncompatibility({ method, params }: Request, { wire }: Build): string | undefined {
  if (wire !== BUILD.wire) return 'their protocol versions differ';
  if (!Object.hasOwn(methods, method)) return `the server has no ${method}`;
  const schema = methods[method as MethodName].params;
  // An unknown parameter is rejected, because ignoring it would change the meaning of the request.
  const unknownParam = Object.keys(params).find((name) => !Object.hasOwn(schema.shape, name));
  const rejectedParam = unknownParam ?? schema.safeParse(params).error?.issues[0]?.path.join('.');
  return rejectedParam === undefined ? undefined : `the server does not accept ${rejectedParam} of ${method} as given`;
}

export function checkSkew(request: Request, clientBuild: Build | undefined): void {
  if (!clientBuild || (clientBuild.version === BUILD.version && clientBuild.wire === BUILD.wire)) return;
  const skew = describeVersionSkew(clientBuild, BUILD);
  const incompatibility =
    skew && !methods[request.method as MethodName]?.versionIndependent && findIncompatibility(request, clientBuild);
  if (incompatibility)
    throw new ApiError('version_mismatch', `${skew.problem}: ${toSingleLine(incompatibility, 200)}`, skew.remedy);
}
