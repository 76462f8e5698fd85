import { type Browser, chromium } from "playwright-core";
import { findExecutable, pathFolders } from "../../../lab/programs/executables.js";
import { LabError } from "../../../lab/system/errors.js";

export function launchBrowser(): Promise<Browser> {
  const executablePath = findExecutable("chromium", pathFolders());
  if (!executablePath)
    throw new LabError("chromium is not on PATH.", "Install your system's chromium package.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
