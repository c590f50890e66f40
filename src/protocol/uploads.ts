/** The limit for the files of one paste, and so for one upload. */
export const MAX_UPLOAD_BYTES = 50 * 1024 * 1024;
