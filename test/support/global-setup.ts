import { createScratchDirectory } from "../../lab/system/scratch-directory.js";

export default async function setup(project) {
  const scratch = createScratchDirectory();
  project.provide("scratchRoot", scratch.path);
  return scratch.remove;
}
