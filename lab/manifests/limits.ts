import { LabError } from "../system/errors.js";

/** Room for a dump of a large cluster; V8 holds no string past 512 MiB. */
export const MAX_FILE_BYTES = 256 * 1024 * 1024;

/** The schemas of large CRDs nest about 40 deep. */
export const MAX_DEPTH = 200;

/** The apiserver takes 3 MiB in one request, so no real object expands to more than this. */
export const MAX_ALIAS_GROWTH = 8 * 1024 * 1024;

export interface Place {
  file: string;
  line: number;
}

export function errorAt({ file, line }: Place, cause: string, fix: string): LabError & Place {
  return Object.assign(new LabError(`${file}:${line}: ${cause}`, fix), { file, line });
}

export function tooDeep(place: Place): LabError {
  return errorAt(
    place,
    `values are nested more than ${MAX_DEPTH} deep`,
    "Flatten the document, and check that no anchor contains its own alias.",
  );
}

export function tooLarge(file: string): LabError {
  return new LabError(
    `${file}: larger than the limit of ${MAX_FILE_BYTES / 1024 / 1024} MiB`,
    "Split it into several files.",
  );
}
