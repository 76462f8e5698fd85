import { existsSync, readFileSync } from "node:fs";
import writeFileAtomic from "write-file-atomic";
import { fieldsOf, isObject } from "../authoring/json.js";
import { parseJson } from "../calls/redact.js";
import { LabError } from "../system/errors.js";

const FORMAT_VERSION = 1;

export interface Claim {
  question: string;
  /** The first answer that was put to the test. Later ones had seen the result. */
  predicted: string;
  observed: string;
  held: boolean;
  evidence: string;
}

export interface ExerciseProgress {
  /** The checksum of each file as the course wrote it, which tells the learner's work from an old starter. */
  starter?: Record<string, string>;
  /** ISO 8601. */
  passedAt?: string;
  hints?: number;
  claims?: Record<string, Claim>;
  /** Milliseconds, by what was measured. */
  measurements?: Record<string, number>;
  /** From the latest saves of code to their results, in milliseconds. */
  saves?: number[];
}

export interface Progress {
  version: number;
  current?: string;
  exercises: Record<string, ExerciseProgress>;
}

/** The progress file. Each change reads it afresh, because commands in other terminals write it too. */
export class ProgressFile {
  constructor(readonly path: string) {}

  /** Throws for a file that is damaged or newer, so that nothing is ever written over one. */
  read(): Progress {
    if (!existsSync(this.path)) return { version: FORMAT_VERSION, exercises: {} };
    const content = fieldsOf(parseJson(readFileSync(this.path, "utf8").trim()));
    if (typeof content.version === "number" && content.version > FORMAT_VERSION) {
      throw new LabError(
        `${this.path} has format ${content.version}, and this hooklab reads up to ${FORMAT_VERSION}. It was left as it is.`,
        "Use the newer hooklab that wrote it.",
      );
    }
    const { version, exercises } = content;
    if (version === FORMAT_VERSION && isObject(exercises) && Object.values(exercises).every(isRecord))
      return content as unknown as Progress;
    throw new LabError(
      `${this.path} is damaged: it is not the JSON that the course wrote. It was left as it is.`,
      "Restore it, or move it away to start the record again. Your exercise files stay either way.",
    );
  }

  change(edit: (progress: Progress) => void): Progress {
    const progress = this.read();
    const before = JSON.stringify(progress);
    edit(progress);
    if (JSON.stringify(progress) !== before)
      writeFileAtomic.sync(this.path, `${JSON.stringify(progress, null, 2)}\n`);
    return progress;
  }

  changeExercise(name: string, edit: (record: ExerciseProgress) => void): Progress {
    return this.change(({ exercises }) => {
      exercises[name] ??= {};
      edit(exercises[name]);
    });
  }
}

function isRecord(value: unknown): boolean {
  const {
    starter = {},
    passedAt = "",
    hints = 0,
    claims = {},
    measurements = {},
    saves = [],
  } = fieldsOf(value);
  const isNumber = (item: unknown): boolean => typeof item === "number";
  const isClaim = (claim: unknown): boolean =>
    ["question", "predicted", "observed", "evidence"].every(
      (key) => typeof fieldsOf(claim)[key] === "string",
    );
  return (
    [value, starter, claims, measurements].every(isObject) &&
    typeof passedAt === "string" &&
    Array.isArray(saves) &&
    [hints, ...saves, ...Object.values(fieldsOf(measurements))].every(isNumber) &&
    Object.values(fieldsOf(claims)).every(isClaim)
  );
}
