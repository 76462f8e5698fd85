import { createCipheriv, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { parseJson } from "../calls/redact.js";
import type { Pass } from "./protocol.js";

const FILE = "dashboard.json";
const FORMAT = 1;
// One for each run whose page was opened. A sleeping tab may miss a few.
const MOST_KEPT = 8;

/**
 * Lets a tab of an earlier run learn this run's address. Between runs anyone may hold the port, so the tab
 * sends nothing of value, and the answer is sealed with a key that never left the tab and the state folder.
 */
export class Passes {
  readonly #file: string;
  #own?: Pass;

  constructor(stateDirectory: string) {
    this.#file = join(stateDirectory, FILE);
  }

  /** The pass for this run's tabs. */
  issue(): Pass {
    if (this.#own) return this.#own;
    const pass = { ticket: randomBytes(16).toString("hex"), key: randomBytes(32).toString("hex") };
    const passes = [...this.#stored(), pass].slice(-MOST_KEPT);
    writeFileAtomic.sync(this.#file, JSON.stringify({ format: FORMAT, passes }), {
      mode: 0o600,
      fsync: false,
    });
    this.#own = pass;
    return pass;
  }

  /** `text` under AES-GCM, as nonce, ciphertext and tag. The tab's `challenge` makes an old answer useless. */
  seal(ticket: string, challenge: string, text: string): Buffer | undefined {
    const pass = [this.#own, ...this.#stored()].find((known) => known?.ticket === ticket);
    if (!pass) return undefined;
    const nonce = randomBytes(12);
    const cipher = createCipheriv("aes-256-gcm", Buffer.from(pass.key, "hex"), nonce);
    cipher.setAAD(Buffer.from(challenge));
    return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]);
  }

  /** Without the file, tabs only have to be opened anew. */
  #stored(): Pass[] {
    try {
      const { format, passes } = parseJson(readFileSync(this.#file, "utf8")) as {
        format: number;
        passes: Pass[];
      };
      return format === FORMAT ? [...passes] : [];
    } catch {
      return [];
    }
  }
}
