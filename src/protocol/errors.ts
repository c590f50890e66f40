export interface ErrorBody {
  /** A stable, machine-readable error code. */
  code: string;
  message: string;
  /** The suggested next step for the user. */
  hint?: string;
}

export class ApiError extends Error {
  override readonly name = 'ApiError';

  constructor(
    readonly code: string,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }

  toJSON(): ErrorBody {
    return { code: this.code, message: this.message, hint: this.hint };
  }
}

/** Compares `error.name` rather than using `instanceof`, because each bundle has a separate copy of the class. */
export function isApiError(error: unknown, code?: string): error is ApiError {
  return error instanceof Error && error.name === 'ApiError' && (!code || (error as ApiError).code === code);
}

/** A rejection handler that ignores `*_not_found` errors, for calls whose target may already have closed. */
export function ignoreNotFound(error: unknown): undefined {
  if (isApiError(error) && error.code.endsWith('_not_found')) return undefined;
  throw error;
}
