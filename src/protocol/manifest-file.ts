/**
 * A manifest file that `host` reads and `detect` parses. It is declared here because neither layer may import the
 * other.
 */
export interface ManifestFile {
  path: string;
  builtIn: boolean;
  text: string;
  /** The error message if the file could not be read. */
  error?: string;
}
